package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
)

const stocktaking = "freezes: [{from: 2000-01-01, until: 2999-01-01, reason: stocktaking}]\n"

func TestAHotfixPassesAFreeze(t *testing.T) {
	w := world(t)
	for _, v := range []string{"1.0.0", "1.0.1", "1.0.2"} {
		w.Release("shop/"+v, "components: [{name: pools, rollout: {}}]", h.ConfigMap("a", v), h.ConfigMap("b", v))
		w.Release("cart/"+v, "", h.ConfigMap("cart", v))
	}
	want := func(shop string) {
		w.Write("clusters/test.yaml", stocktaking+"products: {shop: {"+shop+"}, cart: {version: 1.0.1}}")
	}
	w.Want("shop: {version: 1.0.0}", "cart: {version: 1.0.0}")
	w.Apply(0)
	want("version: 1.0.1")
	w.Apply(3, "frozen: stocktaking", "hopwise approve shop 1.0.1/outside-window", "hopwise approve cart 1.0.1/outside-window")
	w.Run("approve", "shop", "1.0.1/outside-window").Want(0)
	w.Apply(3, "shop: Ready at 1.0.1", "cart: Waiting at 1.0.0")
	w.Edit("releases/shop/1.0.1/objects.yaml", `"1.0.1"`, `"edited"`)
	w.Apply(3, "shop: Waiting at 1.0.1") // The approval was spent.
	want("version: 1.0.2, approved: [1.0.2/outside-window]")
	w.Run("lint").Want(0, "warning (outside-window)")
	w.Apply(3, "shop: Ready at 1.0.2")
}

func TestHistorySaysWhoSteered(t *testing.T) {
	w := world(t)
	installShop(w)
	w.Run("pause", "shop").Want(0)
	w.Run("resume", "shop").Want(0)
	w.Run("approve", "shop", "2.0.0/confirm").Want(0)
	w.Run("retry", "shop").Want(0)
	w.Apply(0)
	w.Patch(h.Installations, w.State+"/shop", "spec: {paused: true}")
	w.Apply(3)
	w.Want("shop: {version: 1.0.0, approved: [2.0.0/crds]}")
	commit := w.Commit()
	w.Apply(3)
	w.Apply(3)
	var shown struct {
		Products []struct {
			History []api.HistoryEntry
			Audit   []api.AuditEntry
		}
	}
	w.Must(json.Unmarshal([]byte(w.Run("history", "-o", "json").Want(0).Out), &shown))
	var got []string
	for _, e := range shown.Products[0].Audit {
		got = append(got, strings.Join(strings.Fields(e.Kind+" "+e.ID+" by "+e.By+" "+e.Commit), " "))
	}
	want := []string{
		"pause by " + w.NS, "resume by " + w.NS, "approve 2.0.0/confirm by " + w.NS, "retry by " + w.NS,
		"pause by", "approve 2.0.0/crds by test <test@example.com> " + commit,
	}
	if !slices.Equal(got, want) || len(shown.Products[0].History) != 1 {
		t.Errorf("got %q, want %q, beside one hop of %v", got, want, shown.Products[0].History)
	}
	w.Run("history").Want(0, "the Installation was edited", "the author of the first commit")
}
