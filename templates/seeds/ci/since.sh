# A change that users would get needs a new version. A branch is compared with the one it will join, and a push to
# the default branch with what was there before. The first push has nothing to be compared with.
if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
  git fetch --quiet --unshallow origin "+refs/heads/*:refs/remotes/origin/*"
fi
since=""
if [ "$BRANCH" != "$TARGET_BRANCH" ]; then
  since="$(git merge-base "origin/$TARGET_BRANCH" HEAD || true)"
elif [ -n "$(echo "$BEFORE" | tr -d 0)" ]; then
  since="$BEFORE"
  # After a force push, that commit may be gone.
  git cat-file -e "$since" || git fetch --quiet origin "$since" || since="$(git rev-list --skip=1 -1 HEAD)"
fi
