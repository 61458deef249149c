package formula

import (
	"fmt"

	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// rewrites say how to write the functions of other languages.
var rewrites = map[string]string{
	"ln":          "log(x)",
	"log2":        "log(x) / log(2)",
	"log10":       "log(x) / log(10)",
	"exp2":        "pow(2, x)",
	"erfc":        "1 - erf(x)",
	"sgn":         "sign(x)",
	"square":      "x*x",
	"rsqrt":       "1 / sqrt(x)",
	"cbrt":        "sign(x) * pow(abs(x), 1/3)",
	"power":       "pow(a, b)",
	"hypot":       "sqrt(a*a + b*b)",
	"sinc":        "where(x == 0, 1, sin(pi*x) / (pi*x))",
	"logit":       "log(x / (1 - x))",
	"logsigmoid":  "-softplus(-x)",
	"log_sigmoid": "-softplus(-x)",
	"swish":       "silu(x)",
	"softmin":     "softmax(-v)",
	"arcsin":      "asin(x)",
	"arccos":      "acos(x)",
	"arctan":      "atan(x)",
	"arctan2":     "atan2(y, x)",
	"clamp":       "clip(x, low, high)",
	"maximum":     "max(a, b)",
	"minimum":     "min(a, b)",
	"var":         "mean(pow(v - mean(v), 2))",
	"std":         "sqrt(mean(pow(v - mean(v), 2)))",
	"outer":       "u[:, None] * v",
	"cat":         "concat(a, b)",
	"concatenate": "concat(a, b)",
	"stack":       "concat(a[None], b[None])",
	"flatten":     "reshape(v, -1)",
	"flip":        "v[::-1]",
	"permute":     "transpose(v, 2, 0, 1)",
	"gather":      "take(v, ids) or take_along_axis(v, ids)",
	"hessian":     "jacobian(grad(u, x), x)",
}

func suggestFunction(name string) string {
	if rewrite, ok := rewrites[name]; ok {
		return "write " + rewrite
	}
	if meant, ok := diag.Mistyped(name, Functions()); ok {
		return fmt.Sprintf("did you mean %q?", meant)
	}
	return "docs/formulas.md lists the functions"
}
