package promql

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
)

// Only Thanos answers like this, so a real Prometheus cannot show it.
func TestAWarningMakesTheAnswerUnknownAndAHintDoesNot(t *testing.T) {
	for warning, known := range map[string]bool{
		"PromQL info: metric might not be a counter": true,
		"receive series from store: unavailable":     false,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"status": "success", "data": {"resultType": "scalar", "result": [0, "7"]}, "warnings": [%q]}`, warning)
		}))
		t.Cleanup(server.Close)
		if got, err := Query(t.Context(), api.Prometheus{URL: server.URL}, nil, "up"); (err == nil && got == 7) != known {
			t.Errorf("with %q: got %v and %v", warning, got, err)
		}
	}
}

// VictoriaMetrics marks a partial answer, and a proxy may drop a value.
func TestAnAnswerThatIsNotWholeIsUnknown(t *testing.T) {
	for answer, known := range map[string]bool{
		`"isPartial": false, "data": {"resultType": "vector", "result": [{"metric": {}, "value": [0, "0"]}]}`: true,
		`"isPartial": true, "data": {"resultType": "vector", "result": [{"metric": {}, "value": [0, "0"]}]}`:  false,
		`"data": {"resultType": "vector", "result": [{"metric": {}}]}`:                                        false,
		`"data": {"resultType": "vector", "result": [{"metric": {}, "value": null}]}`:                         false,
		`"data": {"resultType": "vector", "result": [{"metric": {}, "value": [0]}]}`:                          false,
		`"data": {"resultType": "scalar", "result": [0, null]}`:                                               false,
		`"data": {"resultType": "scalar", "result": []}`:                                                      false,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"status": "success", %s}`, answer)
		}))
		t.Cleanup(server.Close)
		if _, err := Query(t.Context(), api.Prometheus{URL: server.URL}, nil, "up"); (err == nil) != known {
			t.Errorf("with %s: got %v", answer, err)
		}
	}
}
