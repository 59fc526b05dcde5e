package source

import (
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"hopwise.dev/hopwise/test/gitserver"
)

func TestHTTPSWithAPrivateAuthorityAndRotation(t *testing.T) {
	repo := gitserver.New(t)
	repo.Commit(content{"v": "1"})
	address, authority := repo.HTTPS()
	current := using(t, content{"password": "first"})
	source := open(t, Options{Repo: address, Credentials: func() Credentials { return current() }})
	_, err := source.Pull(t.Context())
	wantError(t, err, "ca.crt")
	for secret, data := range map[string]content{
		"first": {"username": "me", "password": "first\n"}, "second": {"bearerToken": "second\n"}, "third": {"password": "third"},
	} {
		repo.Require(secret)
		if _, err := source.Pull(t.Context()); err == nil {
			t.Errorf("got in without %s", secret)
		}
		data["ca.crt"] = string(authority)
		current = using(t, data)
		repo.Commit(content{"v": secret})
		wantFile(t, pull(t, source), "v", secret)
	}
}

func TestHTTPSThroughAProxy(t *testing.T) {
	repo := gitserver.New(t)
	repo.Commit(content{"v": "1"})
	address, authority := repo.HTTPS()
	server := strings.TrimSuffix(strings.TrimPrefix(address, "https://"), "/repo.git")
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		far, err := net.Dial("tcp", server)
		if err != nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		defer far.Close()
		near, _, _ := http.NewResponseController(w).Hijack()
		defer near.Close()
		fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(far, near) }()
		_, _ = io.Copy(near, far)
	}))
	defer proxy.Close()
	for name, value := range map[string]string{"HTTPS_PROXY": proxy.URL, "https_proxy": proxy.URL, "NO_PROXY": "", "no_proxy": ""} {
		t.Setenv(name, value)
	}
	options := Options{Repo: "https://" + gitserver.ProxiedHost + "/repo.git", Credentials: using(t, content{"ca.crt": string(authority)})}
	wantFile(t, pull(t, open(t, options)), "v", "1")
}

func TestCredentialsThatTheServerEchoesAreHidden(t *testing.T) {
	repo := gitserver.New(t)
	repo.Intercept(func(http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, password, _ := r.BasicAuth()
			line := "ERR echo " + password + " " + r.Header.Get("Authorization")
			fmt.Fprintf(w, "%04x%s", len(line)+4, line)
		})
	})
	for _, data := range []content{{"username": "me", "password": "hunter2-hunter2"}, {"bearerToken": "hunter2-hunter2"}} {
		err := pullError(t, Options{Repo: repo.URL, Credentials: using(t, data)})
		wantError(t, err, "[redacted]")
		if text := err.Error(); strings.Contains(text, "hunter2") || strings.Contains(text, base64.StdEncoding.EncodeToString([]byte("me:hunter2-h"))) {
			t.Error(text)
		}
	}
}

func TestBadCredentials(t *testing.T) {
	_, identity, hosts := gitserver.New(t).SSH()
	for want, data := range map[string]content{
		"has no credentials":            {"token": "hunter2"},
		"both password and bearerToken": {"password": "hunter2", "bearerToken": "hunter2"},
		"more than one line":            {"bearerToken": "hunter2\nhunter2"},
		"ca.crt has no certificate":     {"ca.crt": "hunter2"},
		"not an SSH private key":        {"identity": "hunter2", "known_hosts": string(hosts)},
		"needs known_hosts":             {"identity": string(identity)},
		"has no host's key":             {"identity": string(identity), "known_hosts": "hunter2"},
		"password does not open it":     {"identity": encrypted(t, identity, "other"), "password": "hunter2", "known_hosts": string(hosts)},
	} {
		_, err := CredentialsFrom(secretData(data))
		wantError(t, err, want)
		if strings.Contains(err.Error(), "hunter2") {
			t.Error(err)
		}
	}
}
