package cluster

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// ClaimsOf returns the claims that the StatefulSets among objects have, or had, from their templates.
func (c *Client) ClaimsOf(ctx context.Context, objects []*object.Object) ([]*unstructured.Unstructured, error) {
	templates := map[string][]object.ID{}
	for _, o := range objects {
		for _, template := range o.ClaimTemplates() {
			templates[template.Namespace] = append(templates[template.Namespace], template)
		}
	}
	var claims []*unstructured.Unstructured
	for namespace, templates := range templates {
		all, err := c.All(ctx, object.Claim.WithVersion("v1"), namespace, "")
		if err != nil {
			return nil, err
		}
		for i := range all {
			if slices.Contains(templates, object.IDOf(&all[i]).Template()) {
				claims = append(claims, &all[i])
			}
		}
	}
	return claims, nil
}
