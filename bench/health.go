package main

func (b *bench) health() error { return nil }
