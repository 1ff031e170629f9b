/* Typing text that stands for something: a time, a long number, or a place in an order of categories. Such text stays
 * text wherever it is only shown or matched, and these functions supply its meaning everywhere else. */
#include "query/sql/text.h"
#include "query/sql/typing.h"

bool anycl_has_meaning(const sql_node *node) {
    return node && node->type == TYPE_STRING && node->details && node->details->meaning != TYPE_NULL;
}

static const sql_node *read_by(sql_typer *typer, sql_text_kind kind, anycl_details *details, const sql_node *text) {
    sql_node *own = anycl_node_like(typer, text, text->operands);
    if (!own) return NULL;
    own->details = details;
    return anycl_node_of(typer, OP_TEXT, kind, kind == TEXT_STAMP ? TYPE_STRING : details->meaning, SQL_OPERANDS(own));
}

static bool refuse_doubt(sql_typer *typer, const anycl_details *details) {
    if (details->doubt) (void)SQL_FAIL(typer, "%s", details->doubt);
    return details->doubt != NULL;
}

static bool is_text_of_kind(const sql_node *node, sql_text_kind kind) {
    return node->operation == OP_TEXT && node->variant == kind;
}

/* The least or greatest of some text has the least or greatest of its meanings, which are quicker to go through. */
static const sql_node *meaning_of_extreme(sql_typer *typer, const sql_node *node) {
    if (!is_text_of_kind(node, TEXT_UNSTAMP)) return NULL;
    const sql_node *extreme = node->operands[0];
    if (extreme->operation != OP_MIN && extreme->operation != OP_MAX) return NULL;
    if (!is_text_of_kind(extreme->operands[0], TEXT_STAMP)) return NULL;
    return SQL_NODE(typer, extreme->operation, node->details->meaning,
                    anycl_meaning_of(typer, extreme->operands[0]->operands[0]));
}

const sql_node *anycl_meaning_of(sql_typer *typer, const sql_node *node) {
    if (!anycl_has_meaning(node)) return node;
    if (refuse_doubt(typer, node->details)) return NULL;
    anycl_data_type type = node->details->meaning;
    if (type_is_moment(type) && node->operation == OP_COLUMN && node->meanings_follow)
        return anycl_node_column(typer, (size_t)node->variant + 1, type);
    const sql_node *extreme = type_is_moment(type) ? meaning_of_extreme(typer, node) : NULL;
    return extreme ? extreme : read_by(typer, TEXT_MEANING, node->details, node);
}

const sql_node *anycl_value_of(sql_typer *typer, const sql_node *node) {
    return anycl_has_meaning(node) && node->details->meaning != TYPE_I32 ? anycl_meaning_of(typer, node) : node;
}

/* One moment has many spellings. But long numbers differ in digits that a double does not have. */
static bool is_known_by_meaning(const anycl_details *details) {
    return type_is_moment(details->meaning) && !details->doubt;
}

const sql_node *anycl_identity_of(sql_typer *typer, const sql_node *node) {
    return anycl_has_meaning(node) && is_known_by_meaning(node->details) ? anycl_meaning_of(typer, node) : node;
}

/* What the values of an operation are, where some may be text with a meaning. */
typedef struct company {
    anycl_details *details; /* of the first that has a meaning; NULL if none has */
    bool has_others;        /* some value is not text at all */
    bool has_plain_text;    /* some is text without a meaning, and no literal */
    const sql_node *misfit; /* a literal that does not read by those details */
} company;

static company company_of(sql_operation operation, size_t count, const sql_node *const *operands) {
    company found = {0};
    for (size_t i = 0; i < count && !found.details; i++)
        if (sql_is_value(operation, i, count) && anycl_has_meaning(operands[i])) found.details = operands[i]->details;
    for (size_t i = 0; i < count && found.details; i++) {
        const sql_node *operand = operands[i];
        if (!sql_is_value(operation, i, count) || anycl_has_meaning(operand) || sql_is_null(operand)) continue;
        if (operand->type != TYPE_STRING)
            found.has_others = true;
        else if (!sql_is_constant(operand))
            found.has_plain_text = true;
        else if (!anycl_details_read(found.details, operand->value.string, &(anycl_datum){0}))
            found.misfit = operand;
    }
    return found;
}

static const sql_node *meaning_beside(sql_typer *typer, const sql_node *node, anycl_details *details) {
    if (anycl_has_meaning(node)) return anycl_meaning_of(typer, node);
    return node->type == TYPE_STRING ? read_by(typer, TEXT_MEANING, details, node) : node;
}

void anycl_compare_by_meaning(sql_typer *typer, bool orders, size_t count, const sql_node **operands) {
    company found = typer->err->code ? (company){0} : company_of(OP_EQUAL, count, operands);
    if (!found.details || found.has_plain_text) return;
    bool is_category = found.details->meaning == TYPE_I32;
    if (found.has_others) {
        for (size_t i = 0; i < count; i++) operands[i] = anycl_value_of(typer, operands[i]);
        return;
    }
    bool names_a_moment = type_is_moment(found.details->meaning) && found.misfit &&
                          anycl_datum_cast(TYPE_STRING, TYPE_DATE, found.misfit->value, &(anycl_datum){0});
    if (!orders && !names_a_moment && (found.misfit || !is_known_by_meaning(found.details))) return;
    /* Such dates sort as text too, so the start of one, like '2024-03', can be compared with them. */
    if (found.misfit && found.details->is_iso) return;
    if (!is_category && refuse_doubt(typer, found.details)) return;
    for (size_t i = 0; i < count && !typer->err->code; i++)
        operands[i] = meaning_beside(typer, operands[i], found.details);
}

const sql_node *anycl_keeping_meaning(sql_typer *typer, sql_rule *rule, sql_operation operation, size_t count,
                                      const sql_node **operands) {
    if (typer->err->code) return NULL;
    company found = company_of(operation, count, operands);
    bool keeps = found.details && !found.has_others && !found.has_plain_text;
    bool orders = operation != OP_CASE && operation != OP_COALESCE;
    if (keeps && orders && refuse_doubt(typer, found.details)) return NULL;
    keeps &= !found.misfit;
    for (size_t i = 0; i < count && !typer->err->code; i++) {
        if (!sql_is_value(operation, i, count) || operands[i]->type != TYPE_STRING) continue;
        if (found.has_others) operands[i] = anycl_value_of(typer, operands[i]);
        if (keeps && orders)
            operands[i] = read_by(typer, TEXT_STAMP,
                                  anycl_has_meaning(operands[i]) ? operands[i]->details : found.details, operands[i]);
    }
    const sql_node *chosen = anycl_keeping_decimals(typer, rule, operation, count, operands);
    if (!keeps || !chosen) return chosen;
    sql_node *result = orders ? anycl_node_of(typer, OP_TEXT, TEXT_UNSTAMP, TYPE_STRING, SQL_OPERANDS(chosen))
                              : anycl_node_like(typer, chosen, chosen->operands);
    if (result) result->details = found.details;
    return result;
}
