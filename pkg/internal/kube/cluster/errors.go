package cluster

import (
	"context"
	"errors"
	"io"
	"net"
	"regexp"
	"strings"

	"golang.org/x/net/http2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	utilnet "k8s.io/apimachinery/pkg/util/net"
)

// Transient reports whether the same work may well succeed if it is tried again soon.
func Transient(err error) bool {
	var status apierrors.APIStatus
	if errors.As(err, &status) {
		serverFault := status.Status().Code >= 500 && !Malformed(err)
		return serverFault || apierrors.IsTooManyRequests(err) ||
			apierrors.IsConflict(err) || apierrors.IsResourceExpired(err) ||
			apierrors.IsUnauthorized(err) // client-go renews a plugin's expired token only for the next request.
	}
	var network net.Error
	return errors.As(err, &network) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, context.DeadlineExceeded) || utilnet.IsHTTP2ConnectionLost(err) || interrupted(err)
}

// interrupted reports whether an answer was broken off, as happens when the server or a load balancer restarts.
func interrupted(err error) bool {
	return errors.As(err, &http2.StreamError{}) || (err != nil && strings.Contains(err.Error(), "http2: server sent GOAWAY"))
}

// malformed matches the server's ways of saying that it cannot accept an object. The server sends these messages as a
// 500 with no reason, which is also how it sends errors of etcd.
var malformed = regexp.MustCompile(`typed (patch|live) object|failed to convert (new|merged) object|unable to convert unstructured|` +
	`quantities must match|illegal base64|cannot unmarshal|request is too large|larger than max`)

// Malformed reports whether an error says that an object does not fit its kind.
func Malformed(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status) && status.Status().Code == 500 &&
		status.Status().Reason == "" && malformed.MatchString(status.Status().Message)
}

// InvalidFields returns the fields that the server has refused as invalid.
func InvalidFields(err error) (names []string) {
	var status apierrors.APIStatus
	if apierrors.IsInvalid(err) && errors.As(err, &status) && status.Status().Details != nil {
		for _, cause := range status.Status().Details.Causes {
			names = append(names, cause.Field)
		}
	}
	return names
}

// Absent reports whether an error says that an object, or its whole kind, does not exist.
func Absent(err error) bool {
	return apierrors.IsNotFound(err) || meta.IsNoMatchError(err)
}
