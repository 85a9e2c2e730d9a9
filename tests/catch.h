#pragma once

// Debian 12 ships Catch2 v2 and Ubuntu 24.04 ships v3.
#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
inline auto has_text(const std::string& text) { return Catch::Matchers::ContainsSubstring(text); }
#else
#include <catch2/catch.hpp>
inline auto has_text(const std::string& text) { return Catch::Matchers::Contains(text); }
#endif
