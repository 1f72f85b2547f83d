if [ -n "$uid" ]; then
  shut_out
  as_tenant ipcrm --all 2>/dev/null || true  # it may remove only its own
  rm -rf --one-file-system "$home"
  # Every local file system that can be written. Others share their user numbers with other machines.
  findmnt --list --noheadings --options rw --output TARGET \
    --types "${FILE_SYSTEMS:-ext2,ext3,ext4,xfs,btrfs,zfs,f2fs,tmpfs,hugetlbfs,mqueue,overlay}" |
    while read -r mount; do
      find "$mount" -xdev -ignore_readdir_race -mindepth 1 -uid "$uid" -prune -exec rm -rf --one-file-system {} +
    done
  userdel "$name"  # last, so that a second run still knows the number
fi
echo "The user $name and its files are gone."
