package cli

import (
	"os"

	"hopwise.dev/hopwise/pkg/internal/repo/source/gitssh"
	"hopwise.dev/hopwise/pkg/internal/tools/bootstrap"
)

// reportsLogin returns the user's own login for a status repository. SSH uses ssh-agent and ~/.ssh instead.
func reportsLogin(url string) map[string][]byte {
	password := os.Getenv("HOPWISE_REPORTS_PASSWORD")
	if password == "" || gitssh.Is(url) {
		return nil
	}
	return map[string][]byte{"username": []byte(os.Getenv("HOPWISE_REPORTS_USERNAME")), "password": []byte(password)}
}

// reportsFlags returns the flags of bootstrap that fill the Secret which reports.secret names.
func reportsFlags() secretFlags {
	flags := secretFlags{
		{name: "identity-file", key: "identity", usage: "the SSH private key that pushes reports, or signs them"},
		{name: "known-hosts-file", key: "known_hosts", usage: "the public keys of the status repository's SSH server"},
		{name: "username", key: "username", form: argument, usage: "the user that pushes reports over HTTPS"},
		{name: "password-file", key: "password", form: oneLine, usage: "that user's password or access token, or that key's passphrase"},
		{name: "bearer-token-file", key: "bearerToken", form: oneLine, usage: "a bearer token that pushes reports over HTTPS"},
		{name: "ca-file", key: "ca.crt", usage: "the certificate of the status repository's private CA"},
	}
	flags = append(flags, githubAppFlags()...)
	for i := range flags {
		flags[i].name = "reports-" + flags[i].name
		flags[i].secret = bootstrap.Reports
	}
	return flags
}
