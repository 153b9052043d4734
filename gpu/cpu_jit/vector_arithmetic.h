#pragma once

#include "gpu/cpu_jit/vector_unit.h"

#include <llvm/IR/IRBuilder.h>

#include <span>
#include <vector>

namespace tessera::cpu_jit {

llvm::Type* scalarType(llvm::LLVMContext& context, Type type);

/// An arithmetic instruction, on operands that are all scalars or all vectors.
llvm::Value* lowerArithmetic(llvm::IRBuilder<>& b, const VectorUnit& unit,
                             const kernel::Instruction& instruction, Type from,
                             std::span<llvm::Value* const> operands);

/// Stores neighbouring columns of the lanes' rows: rows[lane][column + k] = columns[k][lane].
/// The columns are transposed in registers, so that each store is as wide as possible.
void storeColumns(llvm::IRBuilder<>& b, std::span<llvm::Value* const> rows, llvm::Value* column,
                  std::span<llvm::Value* const> columns);

} // namespace tessera::cpu_jit
