//! Says why and where a Jsonnet file has failed, and quotes none of its values.

use rsjsonnet_lang::lexer::LexError;
use rsjsonnet_lang::parser::ParseError;
use rsjsonnet_lang::program::{
    AnalyzeError, EvalError, EvalErrorKind, EvalStackTraceItem, LoadError,
};
use rsjsonnet_lang::span::SpanId;

pub fn cause(error: &EvalError) -> String {
    use EvalErrorKind::*;
    match &error.kind {
        ExplicitError { message, .. } | AssertFailed { message: Some(message), .. } => {
            message.clone()
        }
        UnknownExtVar { name, .. } => format!("set {name} in the parameter `jsonnet-ext-vars`"),
        CallParamNotBound { param_name, .. } => format!(
            "a call lacks the argument {param_name}; for the file's own function, set it in the \
             parameter `jsonnet-tlas`"
        ),
        StackOverflow | InfiniteRecursion => "the recursion is too deep".into(),
        UnknownObjectField { .. } => "the object has no such field".into(),
        // The other errors can quote any value.
        _ => "the evaluation failed; run `jsonnet` on the file to see why".into(),
    }
}

/// The places that led to the error, the nearest first.
pub fn places(error: &EvalError) -> impl Iterator<Item = SpanId> {
    use EvalErrorKind::*;
    let own = match error.kind {
        ExplicitError { span, .. }
        | AssertFailed { span, .. }
        | ImportFailed { span, .. }
        | UnknownObjectField { span, .. }
        | FieldOfNonObject { span }
        | InvalidIndexedType { span, .. }
        | NumericIndexOutOfRange { span, .. }
        | CondIsNotBool { span, .. }
        | ForSpecValueIsNotArray { span, .. }
        | InvalidUnaryOpType { span, .. } => Some(span),
        CalleeIsNotFunction { span, .. }
        | TooManyCallArgs { span, .. }
        | UnknownCallParam { span, .. }
        | CallParamNotBound { span, .. }
        | InvalidBinaryOpTypes { span, .. }
        | DivByZero { span }
        | Other { span, .. } => span,
        _ => None,
    };
    own.into_iter().chain(error.stack_trace.iter().rev().filter_map(place_of_step))
}

fn place_of_step(step: &EvalStackTraceItem) -> Option<SpanId> {
    use EvalStackTraceItem::*;
    match *step {
        Expr { span } | Variable { span, .. } | Import { span } => Some(span),
        Call { span, .. } | ArrayItem { span, .. } | ObjectField { span, .. } => span,
        _ => None,
    }
}

pub fn place_of_bad_syntax(error: &LoadError) -> SpanId {
    use AnalyzeError::*;
    use LexError::*;
    match *error {
        LoadError::Parse(ParseError::Expected { span, .. })
        | LoadError::Lex(
            InvalidChar { span, .. }
            | InvalidUtf8 { span, .. }
            | UnfinishedMultilineComment { span }
            | LeadingZeroInNumber { span }
            | MissingFracDigits { span }
            | MissingExpDigits { span }
            | MissingDigitAfterUnderscore { span }
            | ExpOverflow { span }
            | InvalidEscapeInString { span, .. }
            | IncompleteUnicodeEscape { span }
            | InvalidUtf16EscapeSequence { span, .. }
            | UnfinishedString { span }
            | MissingLineBreakAfterTextBlockStart { span }
            | MissingWhitespaceTextBlockStart { span }
            | InvalidTextBlockTermination { span },
        )
        | LoadError::Analyze(
            UnknownVariable { span, .. }
            | SelfOutsideObject { self_span: span }
            | SuperOutsideObject { super_span: span }
            | DollarOutsideObject { dollar_span: span }
            | RepeatedLocalName { repeated_span: span, .. }
            | RepeatedFieldName { repeated_span: span, .. }
            | RepeatedParamName { repeated_span: span, .. }
            | PositionalArgAfterNamed { arg_span: span }
            | TextBlockAsImportPath { span }
            | ComputedImportPath { span },
        ) => span,
    }
}
