hint: erased disks, shutdowns, users and firewalls
summary: Erasing a disk or a device, changing the permissions of system folders, and taking a machine out of service.
default: true
action: ask
rules:
  - reason: this formats or repartitions a disk.
    stops: sudo mkfs.ext4 /dev/sdb1
    passes: mkfs.ext4 build/disk.img
    guard:
      name: format-disk
      command:
        - "{mkfs*,newfs*,mke2fs,mkswap,mkdosfs,mkntfs,blkdiscard,shred,tee,fdisk,sfdisk,gdisk,badblocks -w}"
        - wipefs {-a,--all,-o,--offset}
        - sgdisk {-Z,-z,-o,-d,-n,--zap,--zap-all,--clear,--delete,--new}
        - parted * {mklabel,mktable,mkpart,rm,resizepart}
        - cryptsetup {luksFormat,erase,luksErase}
        - "{pvcreate,mdadm --create,mdadm --zero-superblock,nvme format,nvme sanitize}"
      operands: ["/dev/{sd,hd,vd,xvd,nvme,mmcblk,md,dm-,disk,rdisk,mapper/}*"]
      except: ["{fdisk,sfdisk,gdisk} {-l,--list,-d,--dump,-J,--json}", "{wipefs,mke2fs} -n", wipefs --no-act]
      message: Work on an image file, or show the person the list of disks and let them confirm this one.

  - reason: this writes over a disk, whatever it holds.
    stops: dd if=disk.img of=/dev/sdb
    passes: dd if=/dev/sdb of=disk.img
    guard:
      name: write-to-disk
      command: ["{dd,cat,pv,echo,printf,zcat,xzcat,gunzip,xz,zstd,sudo}"]
      operands: ["{of=,>}/dev/{sd,hd,vd,xvd,nvme,mmcblk,md,dm-,disk,rdisk,mapper/}*"]
      message: Write to an image file, or show the person the list of disks and let them confirm this one.

  - reason: this erases a volume, its backups, or the data on a device.
    stops: diskutil eraseDisk APFS Data disk4
    passes: diskutil list
    guard:
      name: erase-volume
      command:
        - diskutil {erase*,zeroDisk,randomDisk,secureErase,partitionDisk,reformat,apfs delete*,apfs erase*}
        - "{zfs destroy,zpool destroy,lvremove,vgremove,pvremove,btrfs subvolume delete,tmutil delete}"
        - "{format-volume,clear-disk,remove-partition,format [a-z]:,vssadmin delete,wsl --unregister}"
        - "{diskpart,format.com [a-z]:,cipher /w*,wbadmin delete,wmic shadowcopy delete,bcdedit /delete}"
        - "{pm clear,fastboot erase,fastboot -w,fastboot flashing unlock,simctl erase all,simctl delete all}"
      except: [zfs -n, "{lvremove,vgremove,pvremove} {-t,--test}", -WhatIf]
      message: Tell the person what it holds, and let them confirm.

  - reason: this changes the owner or the mode of all that a system folder or the home folder holds.
    stops: sudo chmod -R 777 /etc
    passes: chmod -R u+w build
    guard:
      name: system-permissions
      command: ["{chmod,chown,chgrp}"]
      flags: [-R, --recursive]
      operands:
        - "{/,/[*],~,~/[*],/home,/Users,/root,/opt,/var,/var/lib,/usr,/usr/bin,/usr/lib,/usr/share,/Library}"
        - /{etc,bin,sbin,lib,lib64,boot,dev,System}{,/[*]}
      message: Change only the file or the folder that needs it.

  - reason: this stops the machine, or ends every process on it.
    stops: sudo reboot
    passes: sudo systemctl restart nginx
    guard:
      name: shutdown
      command:
        - "{shutdown,reboot,poweroff,halt,killall5,stop-computer,restart-computer}"
        - systemctl {poweroff,reboot,halt,kexec,rescue,emergency}
        - "{init,telinit} {0,6}"
        - kill {-9,-KILL,-TERM,-15} -1
      except: ["shutdown {-c,-k,--show,/a}", --dry-run, -WhatIf]
      message: Restart only the service that needs it, or let the person choose the moment.

  - reason: this removes a user, all scheduled jobs or a protection of the machine, and may lock people out.
    stops: crontab -r
    passes: crontab -l
    guard:
      name: system-settings
      command:
        - "{userdel,deluser,groupdel,delgroup,sysadminctl -deleteUser,dscl -delete,passwd -d,passwd -l,crontab -r}"
        - "{iptables,ip6tables} {-F,--flush}"
        - "{ufw disable,ufw reset,nft flush ruleset,pfctl -d,firewall-cmd --panic-on}"
        - systemctl {stop,disable,mask} * {ssh,sshd,firewalld,ufw,nftables}{,.service}
        - "{remove-localuser,net user * /delete,schtasks /delete,cmdkey /delete*}"
        - reg delete {HKLM,HKEY_LOCAL_MACHINE}*
        - "{netsh advfirewall set * state off,netsh advfirewall reset,manage-bde -off,disable-bitlocker}"
        - "{setenforce 0,csrutil disable,spctl --master-disable,spctl --global-disable}"
      message: Change only the one entry that needs it, or let the person confirm.
