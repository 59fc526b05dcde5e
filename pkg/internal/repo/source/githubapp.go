package source

import (
	"cmp"
	"context"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// GitHubAppKeys are the keys of a git Secret that describe a GitHub App. They are the same as in Flux.
var GitHubAppKeys = []string{"githubAppID", "githubAppInstallationID", "githubAppPrivateKey", "githubAppBaseURL"}

// githubApp gets tokens for one installation of a GitHub App. It is safe for concurrent use.
type githubApp struct {
	id, tokenURL string
	key          *rsa.PrivateKey

	mu    sync.Mutex
	token string
	// renewAt is halfway through the token's life, which leaves time for an outage of the API. ends is the end of that life.
	renewAt, ends time.Time
}

func (d secretKeys) namesGitHubApp() bool {
	return slices.ContainsFunc(GitHubAppKeys, func(key string) bool { return d.text(key) != "" })
}

func newGitHubApp(data secretKeys) (*githubApp, error) {
	text := func(key string) string { return strings.TrimSpace(data.text(key)) }
	if text("githubAppID") == "" {
		return nil, errors.New("it has no githubAppID\n  give the App ID or client ID from the app's settings")
	}
	if _, err := strconv.ParseUint(text("githubAppInstallationID"), 10, 64); err != nil {
		return nil, errors.New("githubAppInstallationID is not a number\n  give the number that ends the address of the installation's settings")
	}
	key, err := jwt.ParseRSAPrivateKeyFromPEM(data.file("githubAppPrivateKey"))
	if err != nil {
		return nil, errors.New("githubAppPrivateKey is not an RSA key in PEM form\n  give the file that the app's settings let you download")
	}
	base, err := url.Parse(cmp.Or(text("githubAppBaseURL"), "https://api.github.com"))
	if err != nil || base.Host == "" || base.User != nil {
		return nil, errors.New("githubAppBaseURL is not the address of an API\n  write it as in https://github.example.com/api/v3")
	}
	tokenURL := base.JoinPath("app/installations", text("githubAppInstallationID"), "access_tokens")
	return &githubApp{id: text("githubAppID"), tokenURL: tokenURL.String(), key: key}, nil
}

func (a *githubApp) equal(other *githubApp) bool {
	return a != nil && other != nil && a.id == other.id && a.tokenURL == other.tokenURL && a.key.Equal(other.key)
}

// lastToken returns the token that was last given out, or "". The app may be nil.
func (a *githubApp) lastToken() string {
	if a == nil {
		return ""
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.token
}

// validToken returns a token, and renews it first if that is due. If renewing fails, a token that has not ended will do.
func (a *githubApp) validToken(ctx context.Context, via http.RoundTripper) (string, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if time.Now().Before(a.renewAt) {
		return a.token, nil
	}
	if err := a.renew(ctx, via); err != nil && !time.Now().Before(a.ends) {
		return "", err
	}
	return a.token, nil
}

// revoke notes that the git server has refused the token.
func (a *githubApp) revoke() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.renewAt = time.Time{}
	a.ends = time.Time{}
}

// renewTimeout is short enough to leave time for the request that needs the token.
const renewTimeout = 10 * time.Second

func (a *githubApp) renew(ctx context.Context, via http.RoundTripper) error {
	// GitHub takes a proof that ends within ten minutes, and advises to date it back, as clocks differ.
	now := time.Now()
	proof, err := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
		Issuer: a.id, IssuedAt: jwt.NewNumericDate(now.Add(-time.Minute)), ExpiresAt: jwt.NewNumericDate(now.Add(5 * time.Minute)),
	}).SignedString(a.key)
	if err != nil {
		return fmt.Errorf("signing with githubAppPrivateKey: %w", err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, a.tokenURL, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept", "application/vnd.github+json")
	request.Header.Set("Authorization", "Bearer "+proof)
	response, err := (&http.Client{Transport: via, Timeout: renewTimeout}).Do(request)
	if err != nil {
		return fmt.Errorf("asking for the GitHub App's token: %w\n  check githubAppBaseURL, and that it can be reached", err)
	}
	defer response.Body.Close()
	var answer struct {
		Token string    `json:"token"`
		Ends  time.Time `json:"expires_at"`
	}
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&answer) != nil || answer.Token == "" {
		return fmt.Errorf("GitHub answered %d, and gave the app no token\n"+
			"  check githubAppID, githubAppInstallationID and githubAppPrivateKey, and this machine's clock", response.StatusCode)
	}
	a.token = answer.Token
	a.ends = answer.Ends
	a.renewAt = now.Add(answer.Ends.Sub(now) / 2)
	return nil
}

// tokenUser is the user that GitHub wants with an installation's token.
const tokenUser = "x-access-token"

// appTransport logs in to one git server as a GitHub App.
type appTransport struct {
	app  *githubApp
	base http.RoundTripper
	// origin is the server's scheme and host. A redirect to any other gets no token.
	origin string
}

func (t appTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme+"://"+request.URL.Host != t.origin {
		return t.base.RoundTrip(request)
	}
	token, err := t.app.validToken(request.Context(), t.base)
	if err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	request.SetBasicAuth(tokenUser, token)
	response, err := t.base.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		t.app.revoke()
	}
	return response, err
}
