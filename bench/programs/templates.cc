// Two threads in heavily inlined standard-library code for argv[1] seconds.
#include <algorithm>
#include <chrono>
#include <functional>
#include <map>
#include <random>
#include <regex>
#include <sstream>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

using Words = std::vector<std::string>;

static Words make_words(std::mt19937 &rng)
{
	Words words(3000);
	for (auto &word : words)
		std::generate_n(std::back_inserter(word), 3 + rng() % 20,
				[&] { return char('a' + rng() % 26); });
	return words;
}

template <class Map> static size_t tally(const Words &words)
{
	Map counts;
	for (const auto &word : words)
		++counts[word];
	return counts.size();
}

static size_t match(const Words &words)
{
	static const std::regex pattern("([a-m]+)(x|y|z)?[n-z]+");
	return std::count_if(words.begin(), words.begin() + 600, [](const std::string &word) {
		return std::regex_search(word, pattern);
	});
}

static size_t print_sorted(Words words)
{
	std::stable_sort(words.begin(), words.end());
	std::ostringstream out;
	for (const auto &word : words)
		out << word << ' ' << double(word.size()) * 0.37;
	return out.str().size();
}

int main(int, char **argv)
{
	auto deadline = std::chrono::steady_clock::now() +
			std::chrono::duration<double>(std::stod(argv[1]));
	const std::vector<std::function<size_t(const Words &)>> jobs = {
		tally<std::map<std::string, int>>, tally<std::unordered_map<std::string, int>>,
		match, print_sorted
	};
	auto work = [&](unsigned seed) {
		std::mt19937 rng(seed);
		volatile size_t sink = 0;
		while (std::chrono::steady_clock::now() < deadline) {
			Words words = make_words(rng);
			for (const auto &job : jobs)
				sink = sink + job(words);
		}
	};
	std::thread other(work, 1);
	work(2);
	other.join();
}
