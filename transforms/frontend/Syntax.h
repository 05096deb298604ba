// Walks over Clang's AST, and the questions that every step asks of it.

#pragma once

#include "transforms/target/SharedUsage.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"

namespace smfit {

/// Visits the declarations outside system headers: members, local classes,
/// templates' patterns and their instantiations too.
void forEachDecl(const clang::ASTContext &Context,
                 llvm::function_ref<void(const clang::Decl &)> Visit);

/// The statements around a statement, outermost first, ending with itself.
using StmtPath = llvm::ArrayRef<const clang::Stmt *>;

/// Visits \p Root and what it holds, in source order. Where \p Visit returns
/// false, what that statement holds is left out.
void forEachStmt(const clang::Stmt *Root,
                 llvm::function_ref<bool(StmtPath)> Visit);

/// A function's body and member initialisers, or a variable's initialiser.
llvm::SmallVector<const clang::Stmt *> codeOf(const clang::Decl &Owner);

/// forEachStmt over all of codeOf(Owner).
void forEachStmtOf(const clang::Decl &Owner,
                   llvm::function_ref<bool(StmtPath)> Visit);

bool isKernel(const clang::Decl &Declared);
bool isShared(const clang::Decl &Declared);
bool isInSystemHeader(const clang::Decl &Declared);

/// Whether \p Code is what Clang leaves of a template's launch from device
/// code.
bool isDeviceLaunch(const clang::Stmt &Code);

/// As nvcc mangles it.
std::string mangledName(const clang::FunctionDecl &Function);

/// For an instantiation, the definition that the source holds.
const clang::FunctionDecl &
writtenDefinition(const clang::FunctionDecl &Function);

/// A reference takes what a pointer does.
Storage storageOf(clang::QualType Type, const clang::ASTContext &Context);

/// Empty unless \p Expression is an integer that is known at compile time.
std::optional<int64_t> constantValue(const clang::Expr &Expression,
                                     const clang::ASTContext &Context);

} // namespace smfit
