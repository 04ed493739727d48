from playwright.sync_api import expect

from webapp.accounts.models import Farm, Invitation


def test_a_farm_is_added_and_its_agronomist_invited(admin, browse):
    page = browse(admin, timezone_id="Africa/Kampala", permissions=["clipboard-read"])
    page.goto("/people/invite/")
    page.get_by_role("link", name="Add a farm").click()
    page.get_by_label("Name").fill("Lakeside")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Invite someone").click()
    assert Farm.objects.get().time_zone == "Africa/Kampala"

    page.get_by_label("Who is it for?").fill("Amina")
    expect(page.get_by_label("Sees every farm")).to_be_hidden()
    page.get_by_role("radio", name="Agronomist").check()
    expect(page.get_by_label("Lakeside")).to_be_hidden()
    page.get_by_label("Sees every farm").uncheck()
    expect(page.get_by_label("Lakeside")).to_be_checked()
    page.get_by_role("button", name="Make the link").click()
    page.get_by_role("button", name="Copy").click()
    secret = page.evaluate("navigator.clipboard.readText()").split("/")[-2]
    assert not Invitation.objects.matching(secret).get().all_farms
    page.reload()
    expect(page.get_by_text("No second one was made")).to_be_visible()
    assert Invitation.objects.matching(secret).count() == Invitation.objects.count() == 1


def test_a_saved_change_can_be_taken_back_with_the_back_button(admin, scout, other_farm, browse):
    page = browse(admin)
    page.goto(f"/people/{scout.pk}/")
    for name, ticked, farms in [("Amina", True, 2), ("", False, 1)]:
        page.get_by_label("Full name").fill(name)
        page.get_by_label("Riverside").set_checked(ticked)
        page.get_by_role("button", name="Save").click()
        page.get_by_text("Saved.").wait_for()
        scout.refresh_from_db()
        assert (scout.first_name, scout.farms.count()) == (name, farms)
        page.go_back()
