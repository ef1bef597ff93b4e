// A library for built recordings to point at. -DNAME=... names its function.
int NAME(int value)
{
	return value + 1;
}
