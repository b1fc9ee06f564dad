hint: published packages, deleted or exposed repositories
summary: Publishing or withdrawing a package, and deleting, exposing or overriding something on a code host.
default: true
action: ask
rules:
  - reason: this changes what a registry offers to everyone, and a version cannot be taken back or used again.
    stops: npm publish
    passes: npm publish --dry-run
    guard:
      name: publish-package
      command:
        - "{npm,pnpm} {publish,unpublish,deprecate}"
        - npm {owner rm,owner remove,access public,access set status=public}
        - "{yarn,bun,deno,jsr,changeset,lerna,vsce,ovsx,nx release} publish"
        - "{semantic-release,release-it,np}"
        - "{twine upload,maturin upload,setup.py * upload}"
        - "{uv,poetry,pdm,hatch,flit,rye,maturin} publish"
        - cargo {publish,yank,workspaces publish,release --execute,release -x}
        - "{gem push,gem yank,rake release,pod trunk push,pod trunk delete,cabal upload --publish}"
        - "{dotnet nuget,nuget} {push,delete}"
        - "{mvn,mvnw} * {deploy,deploy:deploy,deploy:deploy-file,release:perform}"
        - "{gradle,gradlew} * {publish,*:publish,publishPlugins,*publish*ToMavenCentral*,publishToSonatype}"
        - "{mix hex.publish,dart pub publish,flutter pub publish,goreleaser release}"
      except:
        - "{--help,-h,--dry-run,--dryRun,--snapshot,--noop}"
        - "{cargo,dart,flutter} -n"
        - "{semantic-release,release-it,np} {-d,-v,--version}"
        - "{semantic-release version,semantic-release changelog,np --preview,gradle -m,gradlew -m}"
        - goreleaser --skip=*publish*
        - --registry=*//{localhost,127.0.0.1}*
      message: Build and check the package without publishing it, and let the person release it.

  - reason: this deletes something on the code host that no clone can bring back.
    stops: gh repo delete acme/app --yes
    passes: gh repo view acme/app
    guard:
      name: host-delete
      command:
        - gh {repo,release,issue,gist,secret,project} delete
        - gh {repo archive,release delete-asset,secret remove,repo deploy-key delete}
        - glab {repo,release,issue} delete
        - "{gh,glab} api {-X,--method}={DELETE,delete}"
      except:
        - -h
        - gh api *{/comments/,/reactions/,/labels/,/requested_reviewers,/assignees,/caches,/reviews/,/subscription}*
      message: Tell the person what should go and why, and let them confirm.

  - reason: this makes code public, and what has been public may have been copied.
    stops: gh repo edit --visibility public
    passes: gh repo create shop --private
    guard:
      name: make-public
      command:
        - gh repo edit --visibility=public
        - "{gh,glab} repo create --public"
        - gh gist {create,new} {-p,--public}
        - gh api {-f,-F,--field,--raw-field}={private=false,visibility=public}
      except: [-h, "gh api {-X,--method}=GET"]
      message: Keep it private, and let the person decide whether to open it.

  - reason: this goes around the repository's reviews and checks, or overwrites a branch on the host.
    stops: gh pr merge 12 --admin
    passes: gh pr merge 12 --squash
    guard:
      name: bypass-review
      command:
        - gh pr merge --admin
        - gh repo sync --force
      except: [-h]
      message: Run it without that option, and tell the person what stands in the way.
