package emit

// compute prints the functions that run the network.
func (p *printer) compute() error {
	return nil
}
