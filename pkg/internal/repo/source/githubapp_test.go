package source

import (
	"maps"
	"testing"
	"time"

	"hopwise.dev/hopwise/test/gitserver"
)

func TestAGitHubAppRenewsItsToken(t *testing.T) {
	repo := gitserver.New(t)
	repo.Commit(content{"v": "1"})
	g := repo.ServeGitHubApp()
	// The Secret is read again for each pull.
	source := open(t, Options{Repo: repo.URL, Credentials: func() Credentials { return using(t, g.Secret)() }})
	wantTokens := func(want int64) {
		t.Helper()
		repo.Commit(content{"v": time.Now().String()})
		pull(t, source)
		if got := g.Issued.Load(); got != want {
			t.Fatalf("%d tokens were issued, want %d", got, want)
		}
	}
	wantTokens(1)
	wantTokens(1)

	app := source.history.(*remote).http.app
	app.renewAt = time.Now()
	g.Down.Store(true)
	wantTokens(1) // The token has not ended yet.
	g.Down.Store(false)
	wantTokens(2)
	if left := time.Until(app.renewAt); left > 31*time.Minute || left < 20*time.Minute {
		t.Errorf("a token of an hour is renewed in %s", left)
	}

	repo.Require("revoked")
	_, err := source.Pull(t.Context())
	wantError(t, err, "refused access")
	wantTokens(3)
}

func TestReportsUseAGitHubApp(t *testing.T) {
	repo := gitserver.ForReports(t)
	g := repo.ServeGitHubApp()
	check(t, replace(t, openBranches(t, repo.URL, secretData(g.Secret)), "status/prod", "{}"))

	g.Down.Store(true)
	wantError(t, replace(t, openBranches(t, repo.URL, secretData(g.Secret)), "status/prod", "[]"), "GitHub answered 401")
	for key, want := range map[string]string{
		"githubAppInstallationID": "is not a number", "githubAppPrivateKey": "not an RSA key", "githubAppBaseURL": "not the address", "password": "keep one",
	} {
		data := maps.Clone(g.Secret)
		data[key] = "hunter2"
		_, err := CredentialsFrom(secretData(data))
		wantError(t, err, want)
	}
}
