package config

// Server is how the web application is served.
type Server struct{}

func defaultServer() Server { return Server{} }
