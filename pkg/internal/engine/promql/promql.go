// Package promql asks Prometheus, or a server with its query API, for one number.
package promql

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	promapi "github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

const (
	// timeout is the timeout of one query.
	timeout = 10 * time.Second
	// maxAnswer limits the size of an answer, in bytes. It is far above the size of one series.
	maxAnswer = 1 << 20
)

// Query returns the one number that a query gives now. Login is the data of the Secret that server names.
func Query(ctx context.Context, server api.Prometheus, login map[string][]byte, query string) (float64, error) {
	transport, err := newTransport(server, login)
	if err != nil {
		return 0, err
	}
	defer transport.base.CloseIdleConnections()
	// A redirect would take the login to another server.
	refuse := func(*http.Request, []*http.Request) error {
		return errors.New("it redirects; give url the address that it leads to")
	}
	client, err := promapi.NewClient(promapi.Config{Address: server.URL, Client: &http.Client{Transport: transport, CheckRedirect: refuse}})
	if err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	answer, warnings, _, err := promv1.NewAPI(client).Query(ctx, query, time.Time{}, promv1.WithTimeout(timeout))
	// Thanos has no field for hints about a query, and puts them among its warnings.
	warnings = slices.DeleteFunc(warnings, func(w string) bool { return strings.HasPrefix(w, "PromQL info:") })
	switch {
	case err != nil:
		return 0, errors.New(terminal.Clip(transport.secrets.Hide(explain(ctx, err)), maxQuote))
	case len(warnings) > 0: // That is how Thanos says that a part of the data is missing.
		return 0, fmt.Errorf("the server warns that its answer may be wrong: %s", terminal.Clip(transport.secrets.Hide(warnings[0]), maxQuote))
	}
	value, err := number(answer)
	if err != nil {
		return 0, err
	}
	return value, checkWhole(transport.answer)
}

// checkWhole refuses what the client library ignores: VictoriaMetrics' mark of a partial answer, and a missing value,
// which it reads as 0.
func checkWhole(body []byte) error {
	var answer struct {
		IsPartial bool
		Data      struct{ Result []json.RawMessage }
	}
	if err := json.Unmarshal(body, &answer); err != nil {
		return fmt.Errorf("the server's answer cannot be read: %w", err)
	}
	if answer.IsPartial {
		return errors.New("the server says that its answer is partial")
	}
	pair := answer.Data.Result // A scalar is a time and a value. A vector's sample has those under value.
	var sample struct{ Value []json.RawMessage }
	if len(pair) == 1 && json.Unmarshal(pair[0], &sample) == nil {
		pair = sample.Value
	}
	if len(pair) != 2 || string(pair[1]) == "null" {
		return errors.New("the query gives a sample with no value")
	}
	return nil
}

func explain(ctx context.Context, err error) string {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return "Prometheus' answer is above the limit of 1 MiB; aggregate the query, as with max or sum"
	}
	if ctx.Err() != nil {
		return fmt.Sprintf("Prometheus did not answer in %s", timeout)
	}
	if _, unknown := errors.AsType[x509.UnknownAuthorityError](err); unknown {
		return "Prometheus' certificate is from an unknown authority; put the authority's in its Secret as ca.crt"
	}
	if refusal, answered := errors.AsType[*promv1.Error](err); answered && refusal.Type == promv1.ErrClient {
		return fmt.Sprintf("Prometheus answers %s; check url and secret, under prometheus in the cluster file", refusal.Msg)
	} else if answered {
		return fmt.Sprintf("Prometheus answers %s", err)
	}
	return fmt.Sprintf("Prometheus cannot be reached: %s", err)
}

func number(answer model.Value) (float64, error) {
	var value model.SampleValue
	switch answer := answer.(type) {
	case *model.Scalar:
		value = answer.Value
	case model.Vector:
		switch {
		case len(answer) == 0:
			return 0, errors.New("the query gives no series")
		case len(answer) > 1:
			return 0, fmt.Errorf("the query gives %d series; aggregate them, as with max or sum", len(answer))
		case answer[0].Histogram != nil:
			return 0, errors.New("the query gives a histogram; use histogram_quantile")
		}
		value = answer[0].Value
	default:
		return 0, errors.New("the query gives a range or a text, and not one number")
	}
	if math.IsNaN(float64(value)) {
		return 0, errors.New("the query gives NaN")
	}
	return float64(value), nil
}

// maxQuote is how much of a server's answer a message has.
const maxQuote = 400
