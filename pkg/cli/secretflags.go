package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/internal/repo/sops"
	"hopwise.dev/hopwise/pkg/internal/tools/bootstrap"
)

// maxSecret is Kubernetes' limit on the size of a Secret.
const maxSecret = 1 << 20

// secretFlag gives one key of one of the agent's Secrets.
type secretFlag struct {
	name   string
	secret bootstrap.Secret
	key    string
	form   secretForm
	usage  string
	value  string
}

type secretForm int

const (
	wholeFile secretForm = iota
	oneLine              // a file, without its final line break
	argument             // never a secret, as others can see a command line
)

type secretFlags []secretFlag

func (f *secretFlags) register(cmd *cobra.Command) {
	*f = secretFlags{
		{name: "identity-file", secret: bootstrap.Git, key: "identity", usage: "the SSH private key"},
		{name: "known-hosts-file", secret: bootstrap.Git, key: "known_hosts", usage: "the SSH server's public keys"},
		{name: "username", secret: bootstrap.Git, key: "username", form: argument, usage: "the user for HTTPS"},
		{
			name:   "password-file",
			secret: bootstrap.Git,
			key:    "password",
			form:   oneLine,
			usage:  "that user's password or access token, or the SSH key's passphrase",
		},
		{name: "bearer-token-file", secret: bootstrap.Git, key: "bearerToken", form: oneLine, usage: "a bearer token for HTTPS"},
		{name: "ca-file", secret: bootstrap.Git, key: "ca.crt", usage: "the certificate of the git server's private CA"},
		{name: "age-key-file", secret: bootstrap.Decryption, key: "age" + sops.AgeSuffix, usage: "the age keys for SOPS files"},
		{name: "pgp-key-file", secret: bootstrap.Decryption, key: "pgp" + sops.PGPSuffix, usage: "the OpenPGP private keys for SOPS files"},
		{
			name:   "trusted-keys-file",
			secret: bootstrap.TrustedKeys,
			key:    "keys",
			usage:  "public keys, of which one must have signed a commit",
		},
		{name: "webhook-token-file", secret: bootstrap.Webhook, key: "token", form: oneLine, usage: "the push webhook's secret"},
	}
	*f = slices.Concat(*f, githubAppFlags(), reportsFlags())
	for i, flag := range *f {
		cmd.Flags().StringVar(&(*f)[i].value, flag.name, "", flag.usage)
	}
}

func githubAppFlags() secretFlags {
	flags := secretFlags{
		{name: "github-app-id", key: "githubAppID", form: argument, usage: "the ID of a GitHub App to log in as"},
		{name: "github-app-installation-id", key: "githubAppInstallationID", form: argument, usage: "the ID of that app's installation"},
		{name: "github-app-key-file", key: "githubAppPrivateKey", usage: "that app's private key"},
		{name: "github-app-base-url", key: "githubAppBaseURL", form: argument, usage: "the API of a GitHub Enterprise Server"},
	}
	for i := range flags {
		flags[i].secret = bootstrap.Git
	}
	return flags
}

func (f secretFlags) given() secretFlags {
	return slices.DeleteFunc(slices.Clone(f), func(flag secretFlag) bool { return flag.value == "" })
}

// named returns the Secrets that the given flags refer to, with no data.
func (f secretFlags) named() bootstrap.Secrets {
	secrets := bootstrap.Secrets{}
	for _, flag := range f.given() {
		secrets[flag.secret] = map[string][]byte{}
	}
	return secrets
}

func (f secretFlags) describe(w io.Writer, namespace string) {
	for _, flag := range f.given() {
		fmt.Fprintf(w, "not printed: the key %s of the Secret %s/%s; "+
			"create it from --%s\n", flag.key, namespace, flag.secret.Name, flag.name)
	}
}

func (f secretFlags) read(stdin io.Reader) (bootstrap.Secrets, error) {
	if piped := slices.DeleteFunc(f.given(), func(flag secretFlag) bool { return flag.value != "-" }); len(piped) > 1 {
		return nil, usagef("--%s and --%s cannot both read standard input; give one a file", piped[0].name, piped[1].name)
	}
	secrets := f.named()
	for _, flag := range f.given() {
		data, err := flag.read(stdin)
		if err != nil {
			return nil, fmt.Errorf("--%s: %w\n"+
				"  give the path of a file with %s, or - for standard input", flag.name, withoutPath(err), flag.usage)
		}
		secrets[flag.secret][flag.key] = data
	}
	return secrets, nil
}

func (f secretFlag) read(stdin io.Reader) ([]byte, error) {
	switch {
	case f.form == argument:
		return []byte(f.value), nil
	case f.value == "-":
		return f.text(stdin)
	}
	file, err := os.Open(f.value)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return f.text(file)
}

func (f secretFlag) text(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxSecret+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxSecret {
		return nil, errors.New("the file is above a Secret's limit of 1 MiB")
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, errors.New("the file is empty")
	}
	if f.form == oneLine && bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("the file has a zero byte, as text in UTF-16 does; save it as UTF-8")
	}
	if f.form == oneLine {
		data = bytes.TrimRight(data, "\r\n")
	}
	return data, nil
}
