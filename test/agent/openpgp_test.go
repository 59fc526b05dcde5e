package agent

import (
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/test/pgpkey"
)

func TestAnAgentDecryptsWithAnOpenPGPKey(t *testing.T) {
	r := shop(t)
	r.Needs("sops")
	home := t.TempDir()
	private, fingerprint := pgpkey.New(t, home)

	r.Write("values/shop.sops.yaml", "password: "+planted+"\n")
	r.Exec("env", "GNUPGHOME="+home, "sops", "--encrypt", "--in-place", "--pgp", fingerprint, "values/shop.sops.yaml").Want(0)
	r.Write("releases/shop/1.0.0/login.yaml.tmpl",
		`{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: "{{ .Values.password }}"}}`)
	r.Write("clusters/test.yaml", `decryption: {secret: sops-keys}
products: {shop: {version: 1.0.0, valuesFiles: [../values/shop.sops.yaml]}}
`)
	r.Push()
	r.Launch()
	r.AwaitStatus("shop", api.PhaseBlocked, "", "values/shop.sops.yaml")
	putSecret(r, "sops-keys", map[string][]byte{"pgp.asc": private})
	hasPassword(r, planted)
}
