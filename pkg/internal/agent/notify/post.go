package notify

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/https"
)

// timeout limits one attempt to send a message.
const timeout = 10 * time.Second

// refusal is an answer other than success. It leaves out the body, which may repeat the address.
type refusal struct {
	code       int
	retryAfter time.Duration
}

func (r refusal) Error() string {
	return fmt.Sprintf("it answers %d %s", r.code, http.StatusText(r.code))
}

// isAboutMessage reports whether the answer may be about this message alone, and not about the address or the moment.
func (r refusal) isAboutMessage() bool {
	return r.code == http.StatusBadRequest || r.code == http.StatusRequestEntityTooLarge || r.code == http.StatusUnprocessableEntity
}

// post sends one message. The map login is the data of the receiver's Secret.
func post(ctx context.Context, kind string, login map[string][]byte, m message) error {
	text := func(key string) string { return strings.TrimSpace(strings.TrimPrefix(string(login[key]), "\ufeff")) }
	body, err := m.body(kind)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, text("address"), bytes.NewReader(body))
	if err != nil || request.URL.Host == "" {
		return errors.New("its key address is missing, or is not a URL; put the webhook's https:// URL there")
	}
	request.Header.Set("Content-Type", "application/json")
	if token := text("token"); token != "" && kind == catalog.Generic {
		signature := hmac.New(sha256.New, []byte(token))
		signature.Write(body)
		request.Header.Set("X-Signature", fmt.Sprintf("sha256=%x", signature.Sum(nil)))
	}
	transport, err := https.Transport(text("ca.crt"))
	if err != nil {
		return err
	}
	defer transport.CloseIdleConnections()
	// A redirect would turn the POST into a GET, whose success says nothing.
	client := &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		return explain(err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // Without this header, the backoff decides.
		return refusal{response.StatusCode, time.Duration(seconds) * time.Second}
	}
	return nil
}

// explain replaces an error of net/http with a message of its own, because those errors quote the address.
func explain(err error) error {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return errors.New("its certificate is not trusted; for a private authority, add the key ca.crt")
	}
	if _, unknown := errors.AsType[*net.DNSError](err); unknown {
		return errors.New("its host is not found; check the key address")
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New("it does not answer in time")
	}
	return errors.New("it cannot be reached; check the key address")
}
