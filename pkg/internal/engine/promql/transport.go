package promql

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/secret"
	"hopwise.dev/hopwise/pkg/internal/repo/https"
)

// transport logs in, names the tenant, and bounds the answer.
type transport struct {
	base   *http.Transport
	header http.Header
	// secrets has the login, which a server's refusal may repeat.
	secrets secret.Set
	// answer is the body of the last response.
	answer []byte
}

func newTransport(server api.Prometheus, login map[string][]byte) (*transport, error) {
	text := func(key string) string { return strings.Trim(string(login[key]), "\ufeff\r\n") }
	base, err := https.Transport(text("ca.crt"))
	if err != nil {
		return nil, fmt.Errorf("the Secret %s: %w", server.Secret, err)
	}
	t := &transport{base: base, header: http.Header{}}
	token := cmp.Or(text("token"), text("bearerToken"))
	basic := text("username") + ":" + text("password")
	t.secrets.AddValues([]any{token, basic, text("password")})
	switch {
	case token != "":
		t.header.Set("Authorization", "Bearer "+strings.TrimSpace(token))
	case basic != ":":
		t.header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(basic)))
	}
	if server.Tenant != "" {
		t.header.Set("X-Scope-OrgID", server.Tenant)
		t.header.Set("THANOS-TENANT", server.Tenant)
	}
	return t, nil
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	maps.Copy(request.Header, t.header)
	response, err := t.base.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	body := response.Body
	defer body.Close()
	if t.answer, err = io.ReadAll(http.MaxBytesReader(nil, body, maxAnswer)); err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(t.answer))
	return response, nil
}
