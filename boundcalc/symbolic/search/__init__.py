"""Where, along one parameter's whole domain, a comparison holds: proved range by range."""
