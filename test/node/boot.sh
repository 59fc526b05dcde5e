# Starts the node's servers. run calls this in the node's namespaces, in the folder for its files and logs.
set -e

start() { "$@" >"$1.log" 2>&1 </dev/null & }

await() {
	for _ in $(seq 600); do
		"$@" >/dev/null 2>&1 && return
		sleep 0.3
	done
	tail -n 20 ./*.log >&2
	echo "The node did not start: $* fails." >&2
	exit 1
}

# Root keeps its ID here, so the machine's sysctls would be writable. Only those of the network are the node's own.
mount --bind /proc/sys/net /proc/sys/net
mount --rbind /proc/sys /proc/sys
mount -o remount,bind,ro /proc/sys

mkdir lib log cni
mount --bind lib /var/lib
mount --bind log /var/log
mount -t tmpfs tmpfs /run
mount --bind /dev/null /dev/kmsg
echo 'nameserver 10.0.0.1' >resolv.conf
mount --bind resolv.conf /etc/resolv.conf
mount --make-rshared /

hostname node
ip link set lo up
ip link add eth0 type bridge
ip address add 10.0.0.1/24 dev eth0
ip link set eth0 up
ip route add 10.96.0.0/16 dev eth0
echo 1 >/proc/sys/net/ipv4/ip_forward

token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
echo "$token,admin,admin,system:masters" >tokens.csv
for file in "$here"/config/*; do
	sed -e "s|@NODE@|$PWD|" -e "s|@PROGRAMS@|$HOPWISE_NODE_PROGRAMS|" -e "s|@TOKEN@|$token|" "$file" >"$(basename "$file")"
done
mv pods.conflist cni

start etcd --data-dir etcd --unsafe-no-fsync
start containerd --config containerd.toml
openssl genrsa -out accounts.key 2048 2>/dev/null
start kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address 10.0.0.1 --cert-dir certificates \
	--service-cluster-ip-range 10.96.0.0/16 --kubelet-preferred-address-types InternalIP --allow-privileged \
	--token-auth-file tokens.csv --authorization-mode RBAC --service-account-issuer https://kubernetes.default.svc \
	--service-account-key-file accounts.key --service-account-signing-key-file accounts.key
await kubectl get --raw /readyz

start kube-controller-manager --kubeconfig kubeconfig --leader-elect=false --secure-port 0 --flex-volume-plugin-dir plugins \
	--service-account-private-key-file accounts.key --root-ca-file certificates/apiserver.crt
start kube-scheduler --kubeconfig kubeconfig --leader-elect=false --secure-port 0
start kubelet --kubeconfig kubeconfig --config kubelet.yaml --node-ip 10.0.0.1
start coredns -conf Corefile
await kubectl get node node
# The zeros keep it from setting the machine's limits on connections.
start kube-proxy --kubeconfig kubeconfig --proxy-mode nftables --cluster-cidr 10.244.0.0/24 \
	--conntrack-max-per-core 0 --conntrack-tcp-timeout-established 0 --conntrack-tcp-timeout-close-wait 0
await kubectl wait --for condition=Ready node/node --timeout 1s
await kubectl get serviceaccount default
