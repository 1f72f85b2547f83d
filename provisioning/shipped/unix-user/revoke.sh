[ -z "$uid" ] || shut_out
echo "The user $name is shut out, and its files are kept."
