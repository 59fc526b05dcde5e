package catalog

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestAMissingOlderReleaseMayBeRestored(t *testing.T) {
	product, err := Open(fstest.MapFS{"releases/shop/2.0.0/release.yaml": {}}).Product("shop")
	if err != nil {
		t.Fatal(err)
	}
	for want, isOlder := range map[string]bool{"1.0.0": true, "1.x": true, "3.0.0": false} {
		_, _, err := product.Resolve(want)
		if err == nil || strings.Contains(err.Error(), "restore its folder from git") != isOlder {
			t.Errorf("%s: got %v", want, err)
		}
	}
}
