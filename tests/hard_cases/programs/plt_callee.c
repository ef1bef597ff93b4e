// The neighbours' stubs lie beside callee's, so that miscounting stubs gives a wrong name.
void first_neighbour(void)
{
}

void callee(void)
{
}

void last_neighbour(void)
{
}
