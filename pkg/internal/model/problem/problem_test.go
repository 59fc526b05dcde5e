package problem

import (
	"errors"
	"fmt"
	"testing"
)

func TestSummaryHasAllThatIsWrappedOrJoined(t *testing.T) {
	doubt := &Problem{Reason: AdoptionRefused, Cause: errors.New("it differs"), Approval: "1.0.0/adopt",
		Remedies: []Remedy{Run("to go on", Approve("my shop", "1.0.0/adopt"))}}
	err := Because(PreflightFailed, errors.Join(fmt.Errorf("shop: %w", doubt), New(errors.New("no"), Edit("change it"))))
	const want = "{PreflightFailed [to go on: hopwise approve 'my shop' 1.0.0/adopt change it] [1.0.0/adopt]}"
	if got := fmt.Sprint(Summarize(err)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := Summarize(errors.New("to run it again: hopwise retry shop")); len(got.Remedies) > 0 {
		t.Errorf("a text was read as a remedy: %+v", got)
	}
}
