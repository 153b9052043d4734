#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tessera {

enum class Type : std::uint8_t { Bool, I32, I64, F32, F64 };

constexpr bool isReal(Type type)
{
    return type == Type::F32 || type == Type::F64;
}

constexpr std::size_t sizeOf(Type type)
{
    return type == Type::Bool ? 1 : type == Type::I32 || type == Type::F32 ? 4 : 8;
}

constexpr std::string_view nameOf(Type type)
{
    constexpr std::string_view names[] = {"bool", "i32", "i64", "f32", "f64"};
    return names[static_cast<int>(type)];
}

/// Calls `function` with a zero of the C++ type that stands for a real `type`.
template <class Function>
decltype(auto) withRealType(Type type, Function function)
{
    return type == Type::F32 ? function(0.0F) : function(0.0);
}

} // namespace tessera
