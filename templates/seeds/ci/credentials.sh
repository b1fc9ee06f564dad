for login in $PLUGSMITH_GIT_CREDENTIALS; do
  case "$login" in
    http*://*:*@*) ;;
    *) echo "Write PLUGSMITH_GIT_CREDENTIALS as https://USER:TOKEN@HOST." && exit 1 ;;
  esac
  host="${login##*@}"
  host="${host%%/*}"
  (umask 077 && echo "${login%@*}@$host" >> "$HOME/.plugsmith-credentials")
  git config --global --replace-all credential.helper "store --file ~/.plugsmith-credentials" plugsmith
  # The token also serves a repository that is named by its SSH address.
  git config --global --add "url.https://$host/.insteadOf" "git@${host%:*}:"
  git config --global --add "url.https://$host/.insteadOf" "ssh://git@${host%:*}/"
done
