package agent

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"hopwise.dev/hopwise/pkg/internal/agent/webhook"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// A standby tells the leader of a push by changing an annotation of an otherwise unused Lease. Changing the leader's
// own Lease would make the leader's renewals conflict.
const (
	relayName       = "hopwise-webhook"
	relayAnnotation = "hopwise.dev/push"
)

// hook returns the webhook's handler, whose watches last as long as ctx.
func (a *agent) hook(ctx context.Context) http.Handler {
	secret := newSecret(a, a.WebhookSecret, webhookToken)
	if secret != nil {
		a.background.Go(func() {
			secret.watch(ctx, func() {
				if _, err := secret.get(ctx); err != nil {
					a.Log.Warn("the webhook is off", "error", err)
				}
			})
		})
		a.background.Go(func() { a.watchRelay(ctx) })
	}
	token := func(ctx context.Context) string {
		token, _ := secret.get(ctx)
		return token
	}
	return webhook.New(token, a.pushed, a.Engine.Now)
}

func webhookToken(data map[string][]byte) (string, error) {
	token := strings.TrimSpace(strings.TrimPrefix(string(data["token"]), "\ufeff"))
	if token == "" {
		return "", errors.New("it has no token\n  add the key token, with a long random value")
	}
	return token, nil
}

func (a *agent) relay() dynamic.ResourceInterface {
	return a.client.Dynamic.Resource(coordinationv1.SchemeGroupVersion.WithResource("leases")).Namespace(a.Engine.Namespace)
}

func (a *agent) watchRelay(ctx context.Context) {
	watchOne(ctx, a.relay(), relayName, func(u *unstructured.Unstructured) {
		if u != nil {
			a.puller.wanted.raise()
		}
	})
}

func (a *agent) pushed(ctx context.Context) error {
	if a.leading.Load() {
		a.puller.wanted.raise()
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, silenceLimit)
	defer cancel()
	u := &unstructured.Unstructured{}
	u.SetGroupVersionKind(coordinationv1.SchemeGroupVersion.WithKind("Lease"))
	u.SetName(relayName)
	u.SetAnnotations(map[string]string{relayAnnotation: rand.Text()})
	_, err := a.relay().Apply(ctx, relayName, u, metav1.ApplyOptions{FieldManager: object.Manager, Force: true})
	if err != nil {
		a.Log.Error("cannot tell the leader of a push", "error", err)
	}
	return err
}
