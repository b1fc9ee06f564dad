hint: deleted volumes, all containers at once
summary: Deleting volumes, all containers at once, or the virtual machine that holds them.
default: true
action: ask
rules:
  - reason: this deletes volumes, in which databases keep their data.
    stops: docker compose down -v
    passes: docker compose down
    guard:
      name: delete-volumes
      command:
        - "{docker,podman,nerdctl} compose down {-v,--volumes}"
        - "{docker-compose,podman-compose,sail} down {-v,--volumes}"
        - "{docker,podman,nerdctl} volume {rm,remove,prune}"
        - "{docker,podman,nerdctl} system prune --volumes"
        - "{podman system reset,ddev delete,lando destroy}"
      except: [--dry-run]
      message: Stop or recreate the containers and keep their volumes, or let the person confirm that the data can go.

  - reason: this removes containers of every project on the machine.
    stops: docker rm -f $(docker ps -aq)
    passes: docker rm -f web
    guard:
      name: all-containers
      command:
        - "{docker,podman,nerdctl} {rm,container rm} * ALL-CONTAINERS"
        - "{docker,podman,nerdctl} system prune {-a,--all}"
        - podman {rm,container rm,pod rm} {-a,--all}
        - "{podman machine rm,podman machine reset,colima delete,limactl delete,minikube delete,vagrant destroy}"
        - "{orb,orbctl} {reset,delete}"
      except: [-h]
      message: Remove by name the containers that you started, or let the person confirm.
