package sandbox

import (
	"net/url"
	"slices"
	"strings"
	"time"
)

// Request is one request that the API server received.
type Request struct {
	Time             time.Time
	User             string
	ImpersonatedUser string
	// Verb is Kubernetes' own: get, list, watch, create, update, patch, delete or deletecollection.
	Verb string
	// Resource is empty for discovery and the like.
	Group, Resource, Subresource string
	Namespace, Name              string
	DryRun                       bool
	// Code is the HTTP status, or 0 if the server gave none.
	Code int
	URI  string
}

// IsWrite reports whether the request asked to change something, whatever the answer.
func (r Request) IsWrite() bool {
	isReview := r.Group == "authorization.k8s.io" || r.Group == "authentication.k8s.io"
	return !r.DryRun && !isReview && slices.Contains([]string{"create", "update", "patch", "delete", "deletecollection"}, r.Verb)
}

// auditEvent is what we read of an audit.k8s.io/v1 Event.
type auditEvent struct {
	AuditID, Stage, Verb, RequestURI string
	RequestReceivedTimestamp         time.Time
	User, ImpersonatedUser           struct{ Username string }
	ObjectRef                        struct{ APIGroup, Resource, Subresource, Namespace, Name string }
	ResponseStatus                   struct{ Code int }
	// RequestObject is logged for deletes alone, whose options come in the body.
	RequestObject struct{ DryRun []string }
}

func (e auditEvent) request() Request {
	_, rawQuery, _ := strings.Cut(e.RequestURI, "?")
	query, _ := url.ParseQuery(rawQuery)
	return Request{
		Time:             e.RequestReceivedTimestamp,
		User:             e.User.Username,
		ImpersonatedUser: e.ImpersonatedUser.Username,
		Verb:             e.Verb,
		Group:            e.ObjectRef.APIGroup,
		Resource:         e.ObjectRef.Resource,
		Subresource:      e.ObjectRef.Subresource,
		Namespace:        e.ObjectRef.Namespace,
		Name:             e.ObjectRef.Name,
		DryRun:           query.Has("dryRun") || len(e.RequestObject.DryRun) > 0,
		Code:             e.ResponseStatus.Code,
		URI:              e.RequestURI,
	}
}
