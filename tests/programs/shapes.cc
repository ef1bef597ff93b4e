// Virtual calls, constructors that have aliases, and inlined templates.
#include <algorithm>
#include <vector>

struct Shape {
	virtual int area() const = 0;
};

struct Square : Shape {
	__attribute__((noinline)) explicit Square(int length);
	int area() const override;

      private:
	int side;
};

struct Line : Shape {
	int area() const override;
};

Square::Square(int length) : side(length % 11)
{
}

int Square::area() const
{
	return side * side;
}

int Line::area() const
{
	return 0;
}

__attribute__((noinline)) int measure(const Shape &shape)
{
	return shape.area() + shape.area() + 1;
}

int main(int argc, char **)
{
	std::vector<int> areas(60);
	int number = argc;
	for (int &area : areas)
		area = ++number % 4 ? measure(Square(number * 7)) : measure(Line());
	std::sort(areas.begin(), areas.end());
	return areas[0] - 1;
}
