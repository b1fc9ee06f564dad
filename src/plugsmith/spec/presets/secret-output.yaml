hint: commands that print a credential
summary: Printing a stored credential, or an environment whose values cannot be masked, where the model would read it.
default: true
action: ask
rules:
  - reason: this prints a stored credential, which the model would then hold.
    stops: gh auth token
    passes: TOKEN=$(gh auth token)
    guard:
      name: print-credential
      command:
        - "{gh auth token,gh auth git-credential get,gh config get oauth_token,glab config get token}"
        - "{gh,glab} auth status {-t,--show-token}"
        - "{git credential fill,git credential-* get,docker-credential-* get,npm token create}"
        - "{kubectl,oc} get {secret,secrets,secret[!a-z]*,secrets[!a-z]*} {-o,--output}={yaml,json*,go-t*,template*}"
        - "{kubectl,oc} get {secret,secrets,secret/*,secrets/*} {--template,-o=custom-columns*.data*}"
        - "{kubectl,oc} {config view --raw,config view --flatten,create token,view-secret}"
        - oc whoami {-t,--show-token}
        - "{vault,bao} {kv get,read,print token,token create,token lookup}"
        - aws secretsmanager {get-secret-value,batch-get-secret-value}
        - aws ssm get-parameter* --with-decryption
        - aws configure {export-credentials,get *secret_access_key,get *session_token}
        - aws {sts assume-role*,sts get-session-token,sts get-federation-token,sso get-role-credentials}
        - aws {ecr,ecr-public,codeartifact} {get-login-password,get-login,get-authorization-token}
        - aws {iam create-access-key,eks get-token,rds generate-db-auth-token,kms decrypt}
        - "{aws-vault export,gcloud * print-*-token,gcloud * secrets versions access}"
        - az {account get-access-token,keyvault secret show,acr credential show,acr login --expose-token}
        - az {storage account keys list,storage account show-connection-string,cosmosdb keys list,redis list-keys}
        - az {ad sp create-for-rbac,ad * credential reset,webapp config appsettings list}
        - op {read,inject,item get --reveal,item get --otp,item get --format=json,document get}
        - "{bw get password,bw get item,bw get notes,bw list items,bws secret get,bws secret list}"
        - "{pass show,gopass show,lpass show,secret-tool lookup,keyring get}"
        - security {find-generic-password,find-internet-password} {-w,-g}
        - security dump-keychain -d
        - "{get-secret -AsPlainText,get-azkeyvaultsecret -AsPlainText,get-storedcredential -AsCredentialObject}"
        - "{netsh wlan show * key=clear,dotnet user-secrets list}"
        - "{terraform,tofu,terragrunt} {output -raw,output -json,state pull}"
        - pulumi --show-secrets
        - "{sops -d,sops --decrypt,sops decrypt,ansible-vault view,gpg --export-secret-keys,dotenvx get}"
        - "{doppler secrets,infisical secrets,infisical export,railway variables,rails credentials:show}"
        - heroku {auth:token,config,config:get,pg:credentials:url,redis:credentials,authorizations:create}
        - "{fly,flyctl} {auth token,tokens create}"
        - "{netlify env:get,netlify env:list --plain,supabase projects api-keys,firebase functions:secrets:access}"
      shown: true
      except:
        - "{--help,--only-names,--generate-cli-skeleton}"
        - "{gh,kubectl,oc,vault,bao,gcloud,az,op,terraform,tofu,heroku,fly,flyctl} -h"
        - "{aws * help,gcloud help}"
        - "{kubectl,oc} {-o,--output}=jsonpath*.metadata.*"
        - "{vault,bao} read {sys/*,*/config,*/role/*,*/roles/*}"
        - "{terraform,tofu,terragrunt} output *_{id,ids,arn,name,ip,ips,dns,host,hostname,endpoint,region,port}"
        - "{op,sops} {-o,--out-file,--output,--in-place}"
        - "{sops -i,gpg -o,gpg --output,railway --set,doppler secrets upload}"
        - "{doppler,infisical} secrets {set,delete}"
      message: Capture it, as in `TOKEN=$(…)`, or pipe it into the program that needs it, in the same call.

  - reason: this prints another process's environment, with secrets that cannot be masked.
    stops: tr '\0' '\n' < /proc/4242/environ
    passes: cat /proc/4242/status
    guard:
      name: process-environment
      command: ["{cat,tr,strings,xargs,grep,egrep,rg,sed,awk,head,tail,less,more,od,xxd,hexdump,sort,cut,sudo}"]
      operands: [/proc/*/environ]
      shown: true
      except: ["{grep,egrep,rg} {-q,-c,-l}"]
      message: Test for a name with `grep -zc ^NAME= FILE`, which prints no value.

  - reason: this prints the environment of a container or another machine, with secrets that cannot be masked.
    stops: docker compose exec api printenv
    passes: docker compose exec api printenv NODE_ENV
    guard:
      name: remote-environment
      command: [printenv, env]
      operands: [none, "*{TOKEN,SECRET,PASSWORD,PASSWD,CREDENTIAL}*", "*_{KEY,PASS,DSN}", "{DATABASE,REDIS,MONGO*}_UR?"]
      shown: true
      remote: true
      except: ["env ?*"]
      message: Add `| cut -d= -f1` to a bare `env` to see the names, or give `printenv` a name that is no secret.
