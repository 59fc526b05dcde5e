package agent

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/internal/rig"
)

func notifying(r *rig.Rig, receivers, entry string) {
	r.Write("clusters/test.yaml", "notify: ["+receivers+"]\nproducts: {shop: {"+entry+"}}\n")
	r.Push()
}

func receiver(r *rig.Rig, name string) *rig.Receiver {
	receiver := rig.NewReceiver(r.T)
	putSecret(r, name, map[string][]byte{"address": []byte(receiver.URL + "\n"), "token": []byte("key")})
	return receiver
}

// awaitNoted waits until the agent has stored that an event was delivered. Before that, a kill rightly repeats it.
func awaitNoted(r *rig.Rig, n rig.Notification) {
	r.Eventually(func() error {
		if data := h.Field(r.Find(h.Secrets, r.State+"/hopwise-notified"), "data"); !strings.Contains(data, base64.StdEncoding.EncodeToString([]byte(n.ID))) {
			return fmt.Errorf("%s is not in %s", n.ID, data)
		}
		return nil
	})
}

func TestEachEventIsSentOnceAcrossLeaders(t *testing.T) {
	r := shop(t)
	ops := receiver(r, "ops")
	dead := receiver(r, "dead")
	dead.Down.Store(true)
	const both = "{type: generic, secret: dead, events: [started]}, {type: generic, secret: ops}"
	r.Release("shop/2.0.0", "actions: [{name: confirm, approval: Look.}]")
	r.Release("shop/3.0.0", "components: [{name: web, timeout: 1s}]", h.Deployment("web", "never-starts"))
	notifying(r, both, "version: 1.0.0")
	agent := r.Launch()
	ops.Await(r.World, "finished")
	notifying(r, both, "version: 2.0.0")
	approval := ops.Await(r.World, "finished", "approval")[1]
	agent.AwaitMetric(`hopwise_installation_waiting{installation="shop",reason="approval"}`, 1)
	signature := hmac.New(sha256.New, []byte("key"))
	signature.Write([]byte(approval.Body))
	command := "hopwise approve shop 2.0.0/confirm --cluster test --state-namespace " + r.State
	if approval.Command != command || approval.Cluster != "test" || approval.Signature != fmt.Sprintf("sha256=%x", signature.Sum(nil)) {
		t.Errorf("got %+v", approval)
	}
	awaitNoted(r, approval)

	ops.Down.Store(true)
	r.Run("approve", "shop").Want(0)
	notifying(r, both, "version: 3.0.0, onFailure: rollback")
	r.AwaitStatus("shop", api.PhaseFailed, "2.0.0", "rolled back")
	agent.Await("503")
	agent.Kill()
	r.FreeLease()
	ops.Down.Store(false)
	dead.Down.Store(false)
	next := r.Launch()
	ops.Await(r.World, "finished", "approval", "finished", "failed")
	dead.Await(r.World, "started", "started", "started")
	r.Write("clusters/test.yaml", "products: [")
	r.Push()
	ops.Await(r.World, "finished", "approval", "finished", "failed", "blocked")
	notifying(r, both, "version: 2.0.0")
	ops.Await(r.World, "finished", "approval", "finished", "failed", "blocked", "recovered")
	if all := agent.Output() + next.Output() + events(r); strings.Contains(all, "s3cret-path") {
		t.Errorf("the address is in:\n%s", all)
	}
}

func TestAnOldMessageApprovesNoLargerChange(t *testing.T) {
	r := shop(t)
	ops := receiver(r, "ops")
	r.Write("releases/shop/1.0.0/many.yaml.tmpl", "{{ range until (int .Values.count) }}\n---\n"+h.ConfigMap("c{{ . }}", "x")+"\n{{ end }}")
	withCount := func(count string) {
		notifying(r, "{type: generic, secret: ops}", "version: 1.0.0, values: {count: "+count+"}")
	}
	withCount("30")
	r.Launch()
	ops.Await(r.World, "finished")
	withCount("5")
	ops.Await(r.World, "finished", "approval")
	withCount("0")
	got := ops.Await(r.World, "finished", "approval", "approval")
	if !strings.Contains(got[1].Body, `: `+got[1].Command) {
		t.Errorf("the message has another command than %s: %s", got[1].Command, got[1].Body)
	}
	r.Run(strings.Fields(got[1].Command)[1:]...).Want(1, "is for another change")
	r.Run(strings.Fields(got[2].Command)[1:]...).Want(0)
	ops.Await(r.World, "finished", "approval", "approval", "finished")
}

func TestACrashLoopIsToldWhileACommitIsRefused(t *testing.T) {
	r := shop(t)
	ops := receiver(r, "ops")
	r.Release("shop/1.0.0", "", h.Deployment("web", "web"))
	notifying(r, "{type: generic, secret: ops}", "version: 1.0.0")
	r.Launch()
	ops.Await(r.World, "finished")
	notifying(r, "{type: generic, secret: ops}", "version: 9.0.0")
	ops.Await(r.World, "finished", "blocked")
	r.Crash(r.RunningPod("app=web"), 5, false)
	r.AwaitStatus("shop", api.PhaseBlocked, "1.0.0", "1.0.0 is unhealthy")
	ops.Await(r.World, "finished", "blocked", "degraded")
	notifying(r, "{type: generic, secret: ops}", "version: 8.0.0")
	ops.Await(r.World, "finished", "blocked", "degraded", "blocked")
}

func TestRejectedMessageIsPassedOver(t *testing.T) {
	r := shop(t)
	ops := receiver(r, "ops")
	ops.Rejects.Store(new("finished"))
	r.Release("shop/2.0.0", "components: [{name: web, timeout: 1s}]", h.Deployment("web", "never-starts"))
	notifying(r, "{type: generic, secret: ops}", "version: 1.0.0")
	r.Launch()
	awaitWarning(r, "400")
	notifying(r, "{type: generic, secret: ops}", "version: 2.0.0")
	ops.Await(r.World, "failed")
	awaitWarning(r, "was not told of the event finished of shop")
}

func TestChatsGetTextThatIsOnlyText(t *testing.T) {
	r := shop(t)
	slack := receiver(r, "slack")
	teams := receiver(r, "teams")
	hostile := "<!channel> @everyone <at>all</at> [here](https://example.com) " + strings.Repeat("&", 900)
	r.Release("shop/1.0.0", fmt.Sprintf("actions: [{name: confirm, when: [install], approval: %q}]", hostile))
	notifying(r, "{type: slack, secret: slack}, {type: msteams, secret: teams}", "version: 1.0.0")
	r.Apply(3)
	r.Apply(3)
	type text struct{ Type, Text string }
	var got struct {
		Blocks      []struct{ Text text }
		Attachments []struct {
			ContentType string
			Content     struct{ Body []struct{ Inlines []text } }
		}
	}
	for _, chat := range []*rig.Receiver{slack, teams} {
		r.Must(json.Unmarshal([]byte(chat.Await(r.World, "")[0].Body), &got))
	}
	var texts []text
	for _, block := range got.Blocks {
		texts = append(texts, block.Text)
	}
	for _, block := range got.Attachments[0].Content.Body {
		texts = append(texts, block.Inlines...)
	}
	live := regexp.MustCompile(`<!channel|@everyone|<at>|\]\(|https://`)
	for _, part := range texts {
		if live.MatchString(part.Text) || len(part.Text) > 3000 || (part.Type != "plain_text" && part.Type != "TextRun") {
			t.Errorf("got %+v", part)
		}
	}
	for _, kind := range []string{"plain_text", "TextRun"} {
		for _, want := range []string{"shop on test waits for an approval", "hopwise approve shop 1.0.0/confirm --cluster test --state-namespace " + r.State} {
			if !slices.Contains(texts, text{kind, want}) {
				t.Errorf("no %s %q in %q", kind, want, texts)
			}
		}
	}
}
