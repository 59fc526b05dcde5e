//go:build real

package real

import (
	"debug/elf"
	"encoding/base64"
	"net"
	"os/exec"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
)

const vaultToken = "root-token"

// startVault starts the real Vault, at an address that pods reach too, with a key for SOPS. It returns the key's URL.
func startVault(w *h.World) string {
	address := "http://" + nodeIP + ":8200"
	w.Start(program("vault"), "server", "-dev", "-dev-no-store-token", "-dev-root-token-id="+vaultToken, "-dev-listen-address="+nodeIP+":8200").
		Await("Root Token")
	for _, command := range []string{"secrets enable transit", "write -f transit/keys/sops"} {
		w.Exec("env", append([]string{"VAULT_ADDR=" + address, "VAULT_TOKEN=" + vaultToken, program("vault")}, strings.Fields(command)...)...).Want(0)
	}
	return address + "/v1/transit/keys/sops"
}

// loaderOf returns the program that starts a position-independent executable, or "" if it needs none.
func loaderOf(w *h.World, executable string) string {
	file, err := elf.Open(executable)
	w.Must(err)
	defer file.Close()
	section := file.Section(".interp")
	if section == nil {
		return ""
	}
	path, err := section.Data()
	w.Must(err)
	return strings.TrimRight(string(path), "\x00")
}

// testVault applies a file that only Vault can open: by the agent's sidecar, and by a key service on loopback.
func (c *cluster) testVault(t *testing.T) {
	w := c.world(t, "vaulted")
	key := startVault(w)
	w.Release("vaulted/1.0.0", "")
	w.Write("releases/vaulted/1.0.0/login.yaml.tmpl", `{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: "{{ .Values.password }}"}}`)
	w.Write("values/vaulted.sops.yaml", "password: only-vault-knows\n")
	w.Exec("env", "VAULT_TOKEN="+vaultToken, "sops", "encrypt", "--in-place", "--hc-vault-transit", key, "values/vaulted.sops.yaml").Want(0)
	c.commit(w, "vaulted", "{version: 1.0.0, valuesFiles: [../values/vaulted.sops.yaml]}")
	w.AwaitStatus("vaulted", api.PhaseBlocked, "", "only a cloud KMS or Vault can open it", "sopsImage")
	w.Run("lint", "vaulted").Want(1, "keyService: true")

	const onLoopback = "127.0.0.1:5077"
	w.Start("env", "VAULT_TOKEN="+vaultToken, "sops", "keyservice", "--address="+onLoopback)
	w.Eventually(func() error {
		connection, err := net.Dial("tcp", onLoopback)
		if err == nil {
			err = connection.Close()
		}
		return err
	})
	elsewhere := []string{"SOPS_KEYSERVICE=tcp://" + onLoopback, "hopwise", "apply", "vaulted", "--state-namespace=by-hand"}
	w.Edit("releases/vaulted/product.yaml", "vaulted", "by-hand")
	w.Exec("env", elsewhere...).Want(0)
	password := base64.StdEncoding.EncodeToString([]byte("only-vault-knows"))
	w.Has(h.Secrets, "by-hand/login", "data.password", password)
	w.Edit("releases/vaulted/product.yaml", "by-hand", "vaulted")

	sops, err := exec.LookPath("sops")
	w.Must(err)
	image := files{}
	image.copy(w, sops, "bin/sops")
	if loader := loaderOf(w, sops); loader != "" {
		image.copy(w, loader, loader)
	}
	push(w, empty.Image, func(config *v1.Config) { config.Env = []string{"PATH=/bin"} }, []files{image}, "sops:3")
	w.Kubectl("create", "secret", "generic", "-n", w.State, "hopwise-sops", "--from-literal=VAULT_TOKEN="+vaultToken)
	printed := w.Run("bootstrap", "--repo", c.url, "--image", registryHost+"/hopwise", "--sops-image", registryHost+"/sops:3").Want(0).Out
	_, c.ownEntry, _ = strings.Cut(printed, "\n\n")
	w.AwaitStatus("vaulted", api.PhaseReady, "1.0.0")
	w.Has(h.Secrets, "login", "data.password", password)

	// Vault ends with this test.
	c.commit(w, "vaulted", "{version: 1.0.0, absent: true}")
	w.AwaitStatus("vaulted", api.PhaseUninstalled, "")
}
