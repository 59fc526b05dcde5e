package rules

import (
	"os"
	"strings"
	"testing"
)

func TestTheNarrowRoleMayListEveryKindOfData(t *testing.T) {
	role, err := os.ReadFile("../../../../manifests/narrow/cluster.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range DataKinds() {
		if !strings.Contains(string(role), "- "+kind.Group+"\n") {
			t.Errorf("it lacks the group of %s", kind)
		}
	}
}
