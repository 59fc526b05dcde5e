// Package webhook receives a git server's notice that there was a push. It never reads what was pushed, so a caller can
// cause a pull and nothing else.
package webhook

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"golang.org/x/time/rate"
)

const (
	maxBody = 4 << 20
	// After a burst of this many calls, one call a second is accepted.
	burst = 10
)

// Handler answers the webhook's calls. Create it with New.
type Handler struct {
	token  func(context.Context) string
	pushed func(context.Context) error
	now    func() time.Time
	// Callers without the token have a rate limit of their own, so that they cannot use up the git server's limit.
	accepted, refused *rate.Limiter
}

// New returns a handler that calls pushed for each caller who knows the token. While the token is empty, the webhook is off.
func New(token func(context.Context) string, pushed func(context.Context) error, now func() time.Time) *Handler {
	return &Handler{token, pushed, now, rate.NewLimiter(1, burst), rate.NewLimiter(1, burst)}
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	code, text := h.answer(w, r)
	http.Error(w, text, code)
}

func (h *Handler) answer(w http.ResponseWriter, r *http.Request) (int, string) {
	token := h.token(r.Context())
	if token == "" {
		return http.StatusNotFound, "the webhook is off: give the agent --webhook-secret, naming a Secret with the key token"
	}
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return http.StatusMethodNotAllowed, "use POST"
	}
	signature := hmac.New(sha256.New, []byte(token))
	_, err := io.Copy(signature, http.MaxBytesReader(w, r.Body, maxBody))
	if tooLarge := (*http.MaxBytesError)(nil); errors.As(err, &tooLarge) {
		return http.StatusRequestEntityTooLarge, "the body is over 4 MiB"
	}
	authorized := err == nil && isAuthorized(r.Header, token, signature.Sum(nil))
	limit := h.refused
	if authorized {
		limit = h.accepted
	}
	switch {
	case !limit.AllowN(h.now(), 1):
		w.Header().Set("Retry-After", "1")
		return http.StatusTooManyRequests, "too many calls"
	case !authorized:
		return http.StatusUnauthorized, "the signature or token does not match the webhook's Secret"
	case h.pushed(r.Context()) != nil:
		return http.StatusServiceUnavailable, "the leading agent cannot be told; it will see the push at its next poll"
	}
	return http.StatusAccepted, "pulling"
}

func isAuthorized(header http.Header, token string, signature []byte) bool {
	signed := "sha256=" + hex.EncodeToString(signature)
	signs := func(name string) bool { return same(strings.ToLower(header.Get(name)), signed) }
	// Bitbucket's X-Hub-Signature is SHA-256 too. GitHub's is SHA-1, but GitHub also sends X-Hub-Signature-256.
	hasSignature := signs("X-Hub-Signature-256") || signs("X-Hub-Signature") || signs("X-Signature")
	return hasSignature || same(header.Get("X-Gitlab-Token"), token) || same(header.Get("Authorization"), "Bearer "+token)
}

// same compares the hashes of two texts, so that the time it takes tells nothing about the token, not even its length.
func same(a, b string) bool {
	x := sha256.Sum256([]byte(a))
	y := sha256.Sum256([]byte(b))
	return hmac.Equal(x[:], y[:])
}
