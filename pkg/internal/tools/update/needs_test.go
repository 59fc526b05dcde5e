package update

import (
	"os"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/tools/review/offline"
)

func TestPruneKeepsWhatAdoptNamesAndWhatItPrints(t *testing.T) {
	content := files{
		"releases/shop/product.yaml": "stops: [2.x]",
		"clusters/prod.yaml":         "products: {shop: {version: 5.0.0, adopt: 1.0.0}}",
	}
	for _, v := range []string{"1.0.0", "1.1.0", "2.0.0", "3.0.0", "4.0.0", "5.0.0", "6.0.0", "7.0.0", "8.0.0"} {
		content["releases/shop/"+v+"/a.yaml"] = configMap(v)
	}
	repository := offline.Open(os.DirFS(folderWith(t, content)))
	product, err := repository.Product("shop")
	must(t, err)
	var running status.Report
	running.Name = "shop"
	running.Product = "shop"
	running.Version = "5.0.0"
	change := Change{Paths: []Path{{From: "5.0.0", Hops: []PathHop{{Version: "6.0.0"}}}}}
	n := newNeeds(repository, product)
	must(t, n.find(t.Context(), change, map[string][]status.Report{"prod": {running}}, repository))

	releases, notes := n.removable()
	var removed []string
	for _, release := range releases {
		removed = append(removed, release.Version.String())
	}
	if got := strings.Join(removed, " "); got != "7.0.0 3.0.0 1.1.0" {
		t.Errorf("it removes %s", got)
	}
	if len(notes) != 1 || !strings.HasPrefix(notes[0], "releases/shop/1.0.0 is kept") {
		t.Errorf("it says %q", notes)
	}
}
