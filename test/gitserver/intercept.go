package gitserver

import "net/http"

// Fail makes the HTTP server answer 503, until Intercept(nil).
func (r *Repo) Fail() {
	r.Intercept(func(http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	})
}

// Require makes the HTTP server want a secret, as a password or a bearer token.
// Like a careless server, it quotes what it refuses.
func (r *Repo) Require(secret string) {
	r.Intercept(func(git http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			header := request.Header.Get("Authorization")
			if _, password, _ := request.BasicAuth(); password != secret && header != "Bearer "+secret {
				http.Error(w, "refused "+password+" in "+header, http.StatusUnauthorized)
				return
			}
			git.ServeHTTP(w, request)
		})
	})
}
