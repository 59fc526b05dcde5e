package step

import (
	"testing"
	"time"
)

func TestPaceKeepsOnlyWhatIsNotDone(t *testing.T) {
	now := time.Unix(0, 0)
	timer := Timer{Now: func() time.Time { return now }}
	looks := 0
	answer := Is(Working, "not yet")
	ask := func() Outcome {
		outcome, _ := timer.Throttle("a", func() (Outcome, error) {
			looks++
			now = now.Add(time.Second)
			return answer, nil
		})
		return outcome
	}
	first := ask()
	answer = Outcome{}
	if ask().Done() || looks != 1 || first.Wake.Sub(now) != 4*time.Second {
		t.Fatalf("after a look of a second, there were %d looks, and the next is at %s", looks, first.Wake)
	}
	now = first.Wake
	for range 2 {
		if !ask().Done() {
			t.Fatal("it is not done")
		}
	}
	if looks != 3 {
		t.Errorf("there were %d looks", looks)
	}
}
