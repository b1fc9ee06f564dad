hint: destroyed stacks, deleted cluster and cloud resources
summary: Destroying what Terraform and its like manage, and deleting resources of Kubernetes or of a cloud.
default: true
action: ask
rules:
  - reason: this destroys managed infrastructure, or the state that tracks it.
    stops: terraform destroy
    passes: terraform plan -destroy
    guard:
      name: destroy
      command:
        - "{terraform,tofu} {destroy,apply -destroy,state rm,state push,workspace delete,force-unlock}"
        - terragrunt {destroy,destroy-all,apply -destroy,state rm,state push,force-unlock}
        - terragrunt {run,run-all,stack run} {destroy,apply -destroy}
        - pulumi {destroy,down,dn,stack rm,state delete}
        - "{cdk,aws-cdk,cdktf,cdklocal} destroy"
        - "{serverless,sls,sst} remove"
        - "{sam delete,amplify delete,azd down,eb terminate,copilot app delete,copilot env delete,kamal remove}"
      except: [--help, -h, --dry-run, --preview-only]
      message: Show the person what would go, with the tool's plan or list command, and let them confirm.

  - reason: this changes infrastructure by a plan that nobody has seen, and may replace or delete resources.
    stops: terraform apply -auto-approve
    passes: terraform apply next.plan
    guard:
      name: unseen-plan
      command:
        - "{terraform,tofu,terragrunt} apply -auto-approve"
        - terragrunt {run,run-all,stack run} apply {-auto-approve,--non-interactive,--terragrunt-non-interactive}
        - pulumi {up,update} {-y,--yes,-f,--skip-preview}
        - cdktf {deploy,apply} --auto-approve
      except: [--help, -h, -refresh-only, --plan, "{terraform,tofu,terragrunt} apply {*plan,*plan.out}"]
      message: Run the tool's plan or preview, and show it to the person before you apply it.

  - reason: this deletes workloads, data or nodes of a cluster.
    stops: kubectl delete namespace shop
    passes: kubectl delete pod web-5d9c7
    guard:
      name: cluster-delete
      command:
        - "{kubectl,oc} delete {namespace,ns,project,node,pv,persistentvolume,crd,customresource,cluster,all}*"
        - "{kubectl,oc} delete {deploy,sts,statefulset,ds,daemonset,svc,service,ing,secret,cm,configmap,cronjob}*"
        - "{kubectl,oc} delete {application,helmrelease,kustomization,storageclass,volumesnapshot}*"
        - "{kubectl,oc} delete {-f,--filename,-k,--kustomize,--all,-A,--all-namespaces}"
        - "{kubectl,oc} {drain,apply --prune,replace --force}"
        - helm {uninstall,delete,del,un}
        - "{helmfile destroy,helmfile delete,argocd app delete,flux uninstall,flux delete,istioctl uninstall}"
        - "{eksctl delete,kops delete,kubeadm reset,talosctl reset,velero backup delete,nomad job stop -purge}"
      except: [--help, -h, --dry-run]
      message: Show the person what is there and which cluster is current, and let them confirm.

  - reason: this deletes stored objects in bulk.
    stops: aws s3 rm s3://uploads --recursive
    passes: aws s3 sync ./dist s3://site
    guard:
      name: storage-delete
      command:
        - aws s3 {rm --recursive,rb,sync --delete}
        - gcloud storage {rm -r,rm -R,rm --recursive,rm * gs://*[*]*,rsync --delete-unmatched-destination-objects}
        - gsutil {rm -r,rm -R,rm * gs://*[*]*,rb,rsync -d}
        - az storage {blob,file} delete-batch
        - azcopy {remove --recursive,rm --recursive,sync --delete-destination}
        - rclone {purge,delete,sync}
        - "{s3cmd,mc} {rb,rm -r,rm --recursive,del -r,del --recursive,sync --delete-removed,mirror --remove}"
      except:
        - "{--help,--dryrun,--dry-run,aws * help}"
        - "{gsutil,rclone,s3cmd} -n"
        - aws --endpoint-url=*//{localhost,127.0.0.1}*
      message: List the objects and show them to the person, or copy without deleting.

  - reason: this deletes a resource in the cloud, often with its data and its backups.
    stops: aws rds delete-db-instance --db-instance-identifier shop
    passes: aws rds describe-db-instances
    guard:
      name: cloud-delete
      command:
        - aws ?* {delete-*,batch-delete-*,terminate-*,purge-queue,schedule-key-deletion,deregister-image,close-account}
        - gcloud * {delete,destroy}
        - az * {delete,purge}
        - "{doctl,hcloud,scw,linode-cli,vultr-cli,oci,openstack} * {delete,destroy,terminate}"
        - doctl * {rm,del}
        - "{fly,flyctl} {destroy,apps destroy,apps delete,mpg destroy,redis destroy,storage destroy}"
        - "{fly,flyctl} {volumes,volume,vol,machine,machines,m} {destroy,delete,remove,rm}"
        - heroku {destroy,apps:destroy,apps:delete,addons:destroy,addons:remove,pg:backups:delete}
        - vercel {remove,rm,project rm,project remove,domains rm,domains remove,dns rm,env rm,env remove}
        - wrangler {delete,d1 delete,r2 bucket delete,kv namespace delete,kv:namespace delete,kv bulk delete}
        - wrangler {pages project,queues,vectorize,hyperdrive} delete
        - railway {delete,down,volume delete,environment delete,service delete}
        - "{netlify sites:delete,supabase projects delete,firebase functions:delete,firebase hosting:sites:delete}"
        - "{aws-nuke,cloud-nuke}"
      except:
        - "{--help,-h,--dry-run,--dryrun,--generate-cli-skeleton}"
        - "{aws * help,gcloud help,gcloud config,gcloud topic,az config,az find}"
        - aws * {delete-message,delete-message-batch,delete-item,delete-object,delete-tags,delete-change-set}
        - aws --endpoint-url=*//{localhost,127.0.0.1}*
      message: Show the person the resource and the account that it is in, and let them confirm.
