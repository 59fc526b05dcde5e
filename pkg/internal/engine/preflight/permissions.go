package preflight

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedauthorizationv1 "k8s.io/client-go/kubernetes/typed/authorization/v1"

	"hopwise.dev/hopwise/pkg/internal/model/parallel"
)

type right = authorizationv1.ResourceAttributes

// permissions returns one error that lists every right that collect asks for and that the hop lacks.
func (h *HopCheck) permissions(ctx context.Context, collect func(context.Context, rights) error) error {
	client := h.Applier.Client
	reviews, err := typedauthorizationv1.NewForConfigAndClient(client.Config, client.HTTP)
	if err != nil {
		return err
	}
	allowed := func(ctx context.Context, asked right) (bool, error) {
		review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &asked}}
		answer, err := reviews.SelfSubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{})
		return err == nil && answer.Status.Allowed, err
	}
	if all, err := allowed(ctx, right{Verb: "*", Group: "*", Resource: "*"}); all || err != nil {
		return err
	}
	needed, err := h.needed(ctx, collect)
	if err != nil {
		return err
	}
	var mu sync.Mutex
	lacking := map[string][]string{}
	err = parallel.Each(ctx, client.Concurrency, slices.Collect(maps.Keys(needed)), func(ctx context.Context, asked right) error {
		ok, err := allowed(ctx, asked)
		for i := 0; !ok && err == nil && needed[asked][i] != ""; i++ { // A role may grant the right by name.
			named := asked
			named.Name = needed[asked][i]
			if ok, err = allowed(ctx, named); !ok {
				break
			}
			ok = i == len(needed[asked])-1
		}
		mu.Lock()
		defer mu.Unlock()
		if !ok {
			lacking[place(asked)] = append(lacking[place(asked)], asked.Verb)
		}
		return err
	})
	return cmp.Or(err, lacks(lacking))
}

func place(r right) string {
	name := strings.Trim(strings.Trim(r.Resource+"."+r.Group, ".")+"/"+r.Subresource, "/")
	if r.Namespace == "" {
		return name + " in the whole cluster"
	}
	return name + " in the namespace " + r.Namespace
}

func lacks(lacking map[string][]string) error {
	if len(lacking) == 0 {
		return nil
	}
	message := "permissions are missing:"
	for _, where := range slices.Sorted(maps.Keys(lacking)) {
		message += fmt.Sprintf("\n%s %s", strings.Join(slices.Sorted(slices.Values(lacking[where])), ", "), where)
	}
	return fmt.Errorf("%s\ngrant them to the entry's serviceAccount or, if it has none, to the user that Hopwise runs as", message)
}
