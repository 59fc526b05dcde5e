package webhook

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

type fixture struct {
	*Handler
	secret string
	pulls  int
	clock  time.Time
}

func newFixture(secret string) *fixture {
	f := &fixture{secret: secret, clock: time.Unix(1e9, 0)}
	f.Handler = New(func(context.Context) string { return f.secret }, func(context.Context) error { f.pulls++; return nil }, func() time.Time { return f.clock })
	return f
}

func (f *fixture) call(method, header, value, body string) int {
	request := httptest.NewRequest(method, "/hook", strings.NewReader(body))
	response := httptest.NewRecorder()
	request.Header.Set(header, value)
	f.ServeHTTP(response, request)
	return response.Code
}

func sign(secret, body string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(body))
	return fmt.Sprintf("sha256=%x", mac.Sum(nil))
}

func TestAnswers(t *testing.T) {
	full := strings.Repeat("x", maxBody)
	for name, c := range map[string]struct {
		secret, method, header, value, body string
		want                                int
	}{
		"GitHub":         {"s", "POST", "X-Hub-Signature-256", sign("s", "{}"), "{}", 202},
		"Bitbucket":      {"s", "POST", "X-Hub-Signature", sign("s", "{}"), "{}", 202},
		"GitLab":         {"s", "POST", "X-Gitlab-Token", "s", "{}", 202},
		"signed":         {"s", "POST", "X-Signature", sign("s", full), full, 202},
		"bearer":         {"s", "POST", "Authorization", "Bearer s", "", 202},
		"another body":   {"s", "POST", "X-Hub-Signature-256", sign("s", "{}"), "[]", 401},
		"another secret": {"s", "POST", "X-Hub-Signature-256", sign("t", "{}"), "{}", 401},
		"another token":  {"s", "POST", "X-Gitlab-Token", "t", "{}", 401},
		"no proof":       {"s", "POST", "Accept", "*/*", "{}", 401},
		"too large":      {"s", "POST", "X-Gitlab-Token", "s", full + "x", 413},
		"not a POST":     {"s", "GET", "X-Gitlab-Token", "s", "", 405},
		"off":            {"", "POST", "X-Hub-Signature-256", sign("", "{}"), "{}", 404},
	} {
		f := newFixture(c.secret)
		if got := f.call(c.method, c.header, c.value, c.body); got != c.want || (f.pulls == 1) != (c.want == http.StatusAccepted) {
			t.Errorf("%s: got %d and %d pulls, want %d", name, got, f.pulls, c.want)
		}
	}
}

func TestStrangersDoNotUseUpTheRate(t *testing.T) {
	f := newFixture("s")
	for _, token := range []string{"wrong", "s"} {
		for i := range burst + 5 {
			if got := f.call("POST", "X-Gitlab-Token", token, ""); (got == http.StatusTooManyRequests) != (i >= burst) {
				t.Errorf("call %d with %s: %d", i, token, got)
			}
		}
	}
	f.clock = f.clock.Add(time.Second)
	f.call("POST", "X-Gitlab-Token", "s", "")
	if f.pulls != burst+1 {
		t.Errorf("%d pulls, want the burst and one more", f.pulls)
	}
}
