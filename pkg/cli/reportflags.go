package cli

import (
	"net/url"
	"os"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/repo/source/gitssh"
	"hopwise.dev/hopwise/pkg/internal/tools/bootstrap"
)

// reportsLogin returns the user's own login for a status repository. SSH uses ssh-agent and ~/.ssh instead. A cluster file
// can name any server, so the password goes only to the one that the user has named too.
func reportsLogin(repo string) (login map[string][]byte, withheld string) {
	password := os.Getenv("HOPWISE_REPORTS_PASSWORD")
	if password == "" || gitssh.Is(repo) {
		return nil, ""
	}
	if server := serverOf(repo); server == "" || server != serverOf(os.Getenv("HOPWISE_REPORTS_URL")) {
		return nil, "HOPWISE_REPORTS_PASSWORD was not sent; if this is your server, set HOPWISE_REPORTS_URL to " + server
	}
	return map[string][]byte{"username": []byte(os.Getenv("HOPWISE_REPORTS_USERNAME")), "password": []byte(password)}, ""
}

// serverOf returns the scheme, host and port of a URL, or "" if it has none.
func serverOf(text string) string {
	address, err := url.Parse(strings.TrimSpace(text))
	if err != nil || address.Host == "" {
		return ""
	}
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	return address.Scheme + "://" + strings.TrimSuffix(strings.ToLower(address.Host), defaultPort)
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
