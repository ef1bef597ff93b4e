#include "object/demangle.h"
#include "perfmill.h"
#include "profile/names.h"
#include "unit.h"

TEST(only_the_argument_list_is_cut)
{
	static const char *const cases[][2] = {
		{ "main", "" },
		{ "f", "(int, char (*)(int))" },
		{ "(anonymous namespace)::f", "()" },
		{ "a::(anonymous namespace)::f", "(int) const" },
		{ "f<(E)0>::g", "(E)" },
		{ "f(int)::{lambda(int)#1}::operator", "()(int) const" },
		{ "A::f() const::{lambda()#2}::run", "()" },
		{ "std::operator<< <char>", "(std::ostream&, char)" },
		{ "A::operator<", "(A const&)" },
		{ "A::operator->", "() const" },
		{ "A::operator[]", "(int)" },
		{ "f", "(int) [clone .cold]" },
		{ "pkg.(*T).M", "" },
		{ "<fn(u8) -> [u8; 4] as Call>::call", "" },
		{ ">odd", "" },
	};
	for (size_t i = 0; i < PM_COUNT(cases); i++) {
		PM_AUTO_FREE char *name = pm_sprintf("%s%s", cases[i][0], cases[i][1]);
		name[pm_length_without_arguments(name)] = 0;
		assert_string_equal(name, cases[i][0]);
	}
}

TEST(abbreviating_takes_brackets_then_arguments_then_scopes)
{
	static const struct {
		const char *name;
		size_t length;
		const char *shorter;
	} cases[] = {
		{ "f<a<int>>(b<long>)", 18, "f<a<int>>(b<long>)" },
		{ "f<a<int>>(b<long>)", 17, "f<a<…>>(b<…>)" },
		{ "f<a<int>>(b<long>)", 0, "f<…>(…)" },
		{ "A::operator<<(int)", 0, "A::operator<<(…)" },
		{ "(anonymous namespace)::f::operator()()", 0,
		  "(anonymous namespace)::f::operator()()" },
		{ "<Vec<u8> as Drop>::drop", 0, "<Vec<…> as Drop>::drop" },
		{ "pkg.(*T).M", 0, "pkg.(*T).M" },
		{ "a<<<<<<<<b", 1, "a<<<<<<<<b" },
		{ "ns::Map<int>::at(int) const", 14, "ns::Map<…>::at" },
		{ "ns::Map<int>::at(int) const", 13, "…Map<…>::at" },
		{ "ns::Map<int>::at(int) const", 3, "…at" },
		{ "ns::Map<int>::at(int) const", 1, "at" },
		{ "ns::Less::operator()(int) const", 12, "…operator()" },
		{ "core::ptr::drop::<Vec<u8>>", 5, "drop::<…>" },
		{ "app::run::{{closure}}", 5, "run::{{closure}}" },
		{ "net/http.(*conn).serve", 20, "…http.(*conn).serve" },
		{ "名前::名前::f", 8, "…名前::f" },
	};
	for (size_t i = 0; i < PM_COUNT(cases); i++) {
		PM_AUTO_FREE char *shorter = pm_abbreviate(cases[i].name, cases[i].length);
		assert_string_equal(shorter, cases[i].shorter);
	}
}

static void assert_demangles(const char *symbol, const char *name)
{
	struct pm_strings strings = { 0 };
	struct pm_demangler demangler = { .strings = &strings };
	assert_string_equal(pm_demangle(&demangler, pm_intern(&strings, symbol)), name);
	pm_demangler_deinit(&demangler);
	pm_strings_deinit(&strings);
}

TEST(symbols_read_as_their_authors_wrote_them)
{
	assert_demangles("_Z1fIiEvT_", "f<int>(int)");
	assert_demangles("_ZNKSt8functionIFiiEEclEi",
			 "std::function<int (int)>::operator()(int) const");
	assert_demangles("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write");
	assert_demangles("_ZN4core3fmt5write17h0123456789abcdefE.llvm.123", "core::fmt::write");
	assert_demangles("_RNvNtCs1234_5crate6module4func", "crate::module::func");
	assert_demangles("_Zbroken", "_Zbroken");
	assert_demangles("i", "i");
}

TEST(a_symbol_that_stands_for_an_enormous_name_stays_as_it_is)
{
	// Each type is a pair of the one before, so the name doubles 30 times.
	PM_AUTO_FREE struct pm_buffer symbol = { 0 };
	pm_append_text(&symbol, "_Z1f1PIiiE");
	for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRST"; *digit; digit++) {
		PM_AUTO_FREE char *pair = pm_sprintf("S_IS%c_S%c_E", *digit, *digit);
		pm_append_text(&symbol, pair);
	}
	pm_append(&symbol, "", 1);
	assert_demangles((char *)symbol.at, (char *)symbol.at);
}

RUN_TESTS(cmocka_unit_test(only_the_argument_list_is_cut),
	  cmocka_unit_test(abbreviating_takes_brackets_then_arguments_then_scopes),
	  cmocka_unit_test(symbols_read_as_their_authors_wrote_them),
	  cmocka_unit_test(a_symbol_that_stands_for_an_enormous_name_stays_as_it_is))
