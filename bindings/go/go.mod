module relata

go 1.22
