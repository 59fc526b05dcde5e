package plan

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"pgregory.net/rapid"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

func TestTurnsAgreesWithTurn(t *testing.T) {
	names := []string{"a", "b", "c", "d", "e"}
	cart := schema.GroupKind{Group: "example.com", Kind: "Cart"}
	rapid.Check(t, func(t *rapid.T) {
		var members []Member
		for _, name := range names[:rapid.IntRange(1, len(names)).Draw(t, "members")] {
			m := Member{Name: name, Product: rapid.SampledFrom([]string{name, name, "a", "db"}).Draw(t, "product")}
			for n := range rapid.IntRange(1, 3).Draw(t, "stages") {
				text := fmt.Sprintf("%d.0.0", n+1)
				if required := rapid.SampledFrom([]string{"", "", "", "a", "b", "c", "db"}).Draw(t, "requires"); required != "" {
					text += " " + required + "=" + rapid.SampledFrom([]string{">=1", ">=1", ">=2", "<2", "<3"}).Draw(t, "range")
				}
				s := stage(text)
				api := rapid.SampledFrom([]string{"v1", "v2"}).Draw(t, "version")
				switch rapid.IntRange(0, 7).Draw(t, "APIs") {
				case 0:
					s.Serves = map[schema.GroupKind][]string{cart: {api}}
				case 1:
					s.Uses = map[schema.GroupVersionKind][]object.ID{cart.WithVersion(api): {{Name: "x"}}}
				}
				m.Stages = append(m.Stages, s)
			}
			members = append(members, m)
		}
		turns := NewTurns(members)
		for _, m := range members {
			if len(m.Stages) == 1 {
				continue
			}
			wait, err := turns.Turn(m.Name)
			if wantWait, wantErr := Turn(members, m.Name); (wait == "") != (wantWait == "") || (err == nil) != (wantErr == nil) {
				t.Fatalf("%s: got %q, %v; want %q, %v", m.Name, wait, err, wantWait, wantErr)
			}
		}
	})
}
