package api

// Statuses of HTTP, named here because the engine imports nothing that does I/O.
const (
	statusCreated       = 201
	statusNotFound      = 404
	statusUnprocessable = 422
	statusServerError   = 500
)
