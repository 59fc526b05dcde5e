package catalog

import (
	"net/url"
	"regexp"
	"strings"
	"time"
	"unicode"

	"golang.org/x/crypto/ssh"
	"k8s.io/apimachinery/pkg/util/validation"

	"hopwise.dev/hopwise/pkg/api"
)

// The types of a notification.
const (
	Slack   = "slack"
	Teams   = "msteams"
	Generic = "generic"
)

// Events are the words that a notification may list under events.
var Events = []string{"approval", "started", "finished", "failed", "blocked", "degraded", "recovered"}

var apiName = regexp.MustCompile(`^(v1|[a-z0-9.-]+/v[a-z0-9]+)(/[A-Z][A-Za-z0-9]*)?$`)

// checkServices checks what a cluster file says of things outside the repository.
func (f field) checkServices(c api.Cluster) {
	for i, name := range c.APIVersions {
		if !apiName.MatchString(name) {
			f.key("apiVersions").item(i).fail("%s is not an API; "+
				"write GROUP/VERSION or GROUP/VERSION/KIND, as in monitoring.coreos.com/v1/ServiceMonitor", quote(name))
		}
	}
	if c.Decryption != nil && (c.Decryption.Secret != "" || !c.Decryption.KeyService) {
		if secret := f.key("decryption").key("secret"); secret.present(c.Decryption.Secret) {
			secret.checkSecretName(c.Decryption.Secret)
		}
	}
	if c.Prometheus != nil {
		f.key("prometheus").checkPrometheus(*c.Prometheus)
	}
	if c.Reports != nil {
		f.key("reports").checkReports(*c.Reports)
	}
	checkEach(f.key("notify"), c.Notify, field.checkNotification)
}

// checkSecretName does not quote the name, as someone may have put the secret in its place.
func (f field) checkSecretName(name string) {
	if name != "" && len(validation.IsDNS1123Subdomain(name)) > 0 {
		f.fail("secret is not a Secret's name; name one in the state namespace, without the namespace")
	}
}

func (f field) checkPrometheus(p api.Prometheus) {
	f.key("secret").checkSecretName(p.Secret)
	if strings.ContainsFunc(p.Tenant, unicode.IsControl) {
		f.key("tenant").fail("tenant has a control character; write it on one line")
	}
	switch address, err := url.Parse(p.URL); {
	case !f.key("url").present(p.URL):
	case err != nil || !isHTTPURL(address):
		f.key("url").fail("url is not an http or https URL; write it as in http://prometheus.monitoring:9090")
	case address.User != nil:
		f.key("url").fail("url has a login, which does not belong in git; " +
			"put username and password in a Secret, and name that under secret")
	}
}

func isHTTPURL(address *url.URL) bool {
	return address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
}

// hostAndPort matches HOST:PORT/PATH with no scheme, which would be read as SSH's HOST:PATH.
var hostAndPort = regexp.MustCompile(`^[^/@:]+:\d+/`)

func (f field) checkReports(r api.Reports) {
	f.key("secret").checkSecretName(r.Secret)
	if address, err := url.Parse(r.Repo); f.key("repo").present(r.Repo) && err == nil {
		if _, has := address.User.Password(); has {
			f.key("repo").fail("repo has a password, which does not belong in git; put it in a Secret, and name that under secret")
		}
	}
	if hostAndPort.MatchString(r.Repo) {
		f.key("repo").fail("repo has a port and no scheme; start it with https:// or ssh://")
	}
	f.key("every").checkDuration(string(r.Every))
	if every, err := time.ParseDuration(string(r.Every)); err == nil && every >= 0 && every < time.Second {
		f.key("every").fail("every is below a second; write it as in 15m or 1h")
	}
	if r.PublicKey == "" {
		return
	}
	if _, _, _, _, err := ssh.ParseAuthorizedKey([]byte(r.PublicKey)); err != nil {
		f.key("publicKey").fail("publicKey is not an SSH public key; remove it, and let hopwise trust write it")
	}
}

func (f field) checkNotification(n api.Notification) {
	if f.key("type").present(n.Type) {
		f.key("type").checkWord(n.Type, Slack, Teams, Generic)
	}
	if f.key("secret").present(n.Secret) {
		f.key("secret").checkSecretName(n.Secret)
	}
	for i, event := range n.Events {
		f.key("events").item(i).checkWord(event, Events...)
	}
}
